# shellcheck shell=bash
# Debian's packages of any release, unpacked in the cache. The system's own state is left alone.

# unpack_debian NAME RELEASE PACKAGE... prints a folder that holds them, from the release or its backports. With
# WITH_DEPENDENCIES=1 it also holds all that they need, down to the C library. With AS_SOURCE=1 it holds the
# source of the one package instead.
unpack_debian() (
    set -euo pipefail
    local folder=${XDG_CACHE_HOME:-$HOME/.cache}/cubex/debian/$1 release=$2 archive
    echo "$folder"
    [[ ! -e $folder/.complete ]] || exit 0
    exec >&2
    # shellcheck disable=SC2016  # apt fills in the fields
    archive=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
        awk -v own="$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" '$2 == own && !found++ { print $1 }')
    [[ $archive ]] || { echo "this needs Debian, whose package source it uses" && exit 1; }

    local state=$folder.apt
    rm -rf "$folder" "$state"
    mkdir -p "$folder" "$state/lists/partial" "$state/archives/partial"
    : >"$state/status"
    printf 'deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s %s main\n' \
        "$archive" "$release" "$archive" "$release-backports" >"$state/sources.list"
    [[ ! ${AS_SOURCE-} ]] || sed -i 's/^deb /deb-src /' "$state/sources.list"
    local apt=(apt-get -qq -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
        -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=- -o "APT::Sandbox::User=$(id -un)"
        -t "$release-backports")
    "${apt[@]}" update
    if [[ ${AS_SOURCE-} ]]; then
        (cd "$state/archives" && "${apt[@]}" -t "$release" source --download-only "$3")
        tar --extract --strip-components=1 --directory "$folder" --file "$state"/archives/*.orig.tar.?z
    elif [[ ${WITH_DEPENDENCIES-} ]]; then
        "${apt[@]}" install --download-only --no-install-recommends "${@:3}"
    else
        (cd "$state/archives" && "${apt[@]}" download "${@:3}")
    fi
    find "$state/archives" -name '*.deb' -print0 | xargs -0 -I {} dpkg -x {} "$folder"
    rm -rf "$state"
    touch "$folder/.complete"
)
