"""The public names of include/cubex, with their signatures and comments, from Doxygen's XML."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, parse

# Public names whose members are declared in `detail`. Base classes are found without this.
MEMBERS_FROM = {
    "cubex::ElementType": ["Elem"],
    "cubex::lang::CacheHint": ["Cache"],
    "cubex::lang::In": ["front::MemoryMembers"],
    "cubex::lang::joined_axes": ["Joining"],
    "cubex::lang::limits": ["front::IntegerLimits", "front::FloatLimits"],
    "cubex::lang::line": ["front::Handle::Expr"],
    "cubex::tiles::Forms": ["Forms"],
}
DETAIL = re.compile(r"(typename )?(cubex::)?detail::([a-z_]+::)*")


@dataclass
class Form:
    """A comment, and the overloads that share it."""

    comment: str
    signatures: list[str]


@dataclass
class Name:
    kind: str  # Doxygen's word for it
    scope: str
    name: str
    header: str  # within include/cubex
    line: int
    forms: list[Form]
    members: list["Name"] = field(default_factory=list)

    @property
    def full(self) -> str:
        return f"{self.scope}::{self.name}"


def text(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def markdown(element: Element) -> str:
    if element.tag == "computeroutput":
        return f"`{text(element)}`"

    def prose(words: str | None) -> str:
        return re.sub(r"([*<\[])", r"\\\1", words or "")

    inside = prose(element.text) + "".join(markdown(child) + prose(child.tail) for child in element)
    forms = {"para": "{}\n\n", "listitem": "\n- {}", "emphasis": "*{}*", "ndash": "--"}
    return forms.get(element.tag, "{}").format(inside.strip())


def comment(element: Element) -> str:
    parts = (*element.iterfind("briefdescription"), *element.iterfind("detaileddescription"))
    return "\n\n".join(markdown(part) for part in parts).strip()


def parameter(element: Element, of_template: bool) -> str:
    kind, name, default = (text(element.find(tag)) for tag in ("type", "declname", "defval"))
    if of_template and not re.search(r"\b(Text|Naming|Access|Order|Joining)\b", kind):
        kind = re.sub(r"^(detail::[\w:]+|HostRange)", "class", kind)  # a private concept
    array = text(element.find("array"))
    declared = f"{kind.removesuffix('(&)')} (&{name}){array}" if array else f"{kind} {name}".strip()
    return declared + (f" = {default}" if default else "")


def signature(element: Element, name: str) -> str:
    """A declaration for a reader, in which a type that only the library can name is `auto`."""
    kind, result, value = element.get("kind"), text(element.find("type")), text(element.find("initializer"))
    result = re.sub(r"^((constexpr|static|inline|friend) )+", "", result)
    is_private = "detail::" in result.split("<")[0] or result.startswith("std::conditional_t")
    is_private |= "::detail::front" in element.findtext("qualifiedname", "")
    result = "auto" if is_private else result
    static = "static " if element.get("static") == "yes" and name != "launcher" else ""
    if kind in ("function", "friend"):
        parameters = ", ".join(parameter(one, False) for one in element.iterfind("param"))
        after = " const" * (element.get("const") == "yes") + " &&" * (element.get("refqual") == "rvalue")
        after = "" if is_private else after  # an expression is never changed
        explicit = "explicit " * (element.get("explicit") == "yes")
        declared = f"{explicit}{static}{result} {name}({parameters}){after}"
    elif kind == "typedef":
        declared = f"using {name} = {'/* unspecified */' if is_private or 'detail::' in result else result}"
    elif kind == "variable":
        if called := re.match(r"= fn<[^>]*>\( ?\[\](\(.*?\))", value):
            value = f"= fn([]{called[1]} {{ ... }})"
        elif "detail::" in value or len(value) > 60 or value == "{}" or is_private:
            value = ""
        constant = "constexpr " * (element.get("constexpr") == "yes")
        declared = f"{static}{constant}{result} {name}{text(element.find('argsstring'))} {value}"
    else:
        declared = f"{'enum class' if element.get('strong') == 'yes' else kind or ''} {name}"

    def tidy(code: str) -> str:
        code = DETAIL.sub("", re.sub(r"(?<=<) | (?=>)", "", " ".join(code.split())))
        code = re.sub(r"\b(Lent|HostElement)<", "ElementOf<", code).replace("Naming ", "Text ")
        return (
            re.sub(r" ([&*]+) ?(?=[\w.,)]|$)", r"\1 ", code)
            .replace(" ,", ",")
            .replace(" )", ")")
            .replace("& ...", "&...")
            .strip()
        )

    parameters = ", ".join(parameter(one, True) for one in element.iterfind("templateparamlist/param"))
    return (f"template <{tidy(parameters)}>\n" if parameters else "") + tidy(declared) + ";"


def is_shown(element: Element, owner: str) -> bool:
    name, arguments = text(element.find("name")), text(element.find("argsstring"))
    is_special = name in ("operator=", f"~{owner}") or (
        name == owner and re.match(rf"\((const )?{owner} ?&+ ?\w*\)|\(\) ?= ?default", arguments)
    )
    return (
        element.get("prot", "public") == "public"
        and not (element.get("kind") == "friend" and not arguments)
        and not (is_special and not comment(element))
        and not re.search(r"= ?delete", arguments)
        and not re.match(r"(constexpr )?detail::front::Refusal<", text(element.find("type")))  # it reports a mistake
        and not re.fullmatch(r"\w+<.*>|cubex_\w+", name)  # a specialisation, or a mark for the library
    )


def gathered(names: Iterator[Name]) -> list[Name]:
    """Joins the overloads of a header. One with no comment shares that of its neighbour."""
    sets: dict[tuple[str, str], Name] = {}
    for one in sorted(names, key=lambda one: (one.header, one.line)):
        first = sets.setdefault((one.full, one.header), one)
        if first is one:
            continue
        last, form = first.forms[-1], one.forms[0]
        if form.comment and last.comment and form.comment != last.comment:
            first.forms.append(form)
        else:
            last.comment = last.comment or form.comment
            last.signatures += [code for code in form.signatures if code not in last.signatures]
    return list(sets.values())


class Headers:
    def __init__(self, folder: Path) -> None:
        found = (one for path in sorted(folder.glob("[cns]*.xml")) for one in parse(path).iterfind("compounddef"))
        self.compounds = {text(one.find("compoundname")): one for one in found}
        self.enums = {
            text(one.find("qualifiedname")): one
            for one in self.compounds["cubex::detail"].iterfind("*/memberdef[@kind='enum']")
        }

    def members(self, element: Element, scope: str) -> Iterator[Name]:
        own = text(element.find("compoundname"))
        owner = own.split("<")[0].rpartition("::")[2]
        for one in element.iterfind("sectiondef/memberdef"):
            if is_shown(one, owner) and not (one.get("kind") == "typedef" and "::detail::" in own):
                name = text(one.find("name"))
                is_constructor = name == owner and element.get("kind") != "namespace"
                yield self.named(one, scope, scope.rpartition("::")[2] if is_constructor else name)
        for one in element.iterfind("enumvalue"):
            yield Name(one.tag, scope, text(one.find("name")), "", 0, [Form(comment(one), [])])
        for one in (*element.iterfind("innerclass"), *element.iterfind("innerconcept")):
            if one.get("prot", "public") == "public" and "<" not in text(one):
                yield self.named(self.compounds[text(one)], scope, text(one).rpartition("::")[2])
        for one in element.iterfind("basecompoundref[@prot='public']"):
            base = re.sub(r"^(cubex::)?(detail::)?|<.*", "", text(one))
            for candidate in (f"cubex::detail::{base}", f"{own.rpartition('::')[0]}::{base}"):
                if candidate in self.compounds and "::detail::" in candidate:
                    yield from self.members(self.compounds[candidate], scope)
                    break

    def named(self, element: Element, scope: str, name: str) -> Name:
        place = next(element.iterfind("location")).attrib
        header = place["file"].partition("include/cubex/")[2]
        form = Form(comment(element), [signature(element, name)])
        found = Name(element.attrib["kind"], scope, name, header, int(place["line"]), [form])
        everything = self.compounds | self.enums
        holders = [element, *(everything[f"cubex::detail::{one}"] for one in MEMBERS_FROM.get(found.full, []))]
        holders += [one for full, one in self.compounds.items() if full.startswith(found.full + "<")]
        found.members = gathered(member for holder in holders for member in self.members(holder, found.full))
        return found

    def public(self) -> list[Name]:
        names = gathered(
            name
            for scope, one in self.compounds.items()
            if one.get("kind") == "namespace" and re.match(r"cubex\b(?!.*::detail\b)", scope)
            for name in self.members(one, scope)
        )
        # cubex::lang repeats the element types of cubex, by using-declarations.
        types = {f"cubex::lang::{one.name}" for one in names if one.scope == "cubex" and one.header.startswith("ir/")}
        return [one for one in names if one.full not in types]


def read(root: Path, doxygen: str = "doxygen") -> list[Name]:
    with tempfile.TemporaryDirectory() as folder:
        settings = Path(__file__).with_name("Doxyfile").read_text() + f'XML_OUTPUT = "{folder}"\n'
        subprocess.run([doxygen, "-"], input=settings, text=True, cwd=root, check=True)
        return Headers(Path(folder)).public()


def with_members(names: list[Name]) -> Iterator[Name]:
    for one in names:
        yield one
        yield from with_members(one.members)
