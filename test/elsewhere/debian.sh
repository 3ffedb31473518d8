# shellcheck shell=bash
# Debian's packages of any release, unpacked in the cache. The system's own state is left alone.

# unpack_debian NAME RELEASE PACKAGE... prints a folder that holds them, from the release or its backports. With
# FETCH=dependencies it also holds all that they need, down to the C library, and with FETCH=source only their archives
# of source.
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
    local kind=deb
    [[ ${FETCH-} != source ]] || kind=deb-src
    printf '%s [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s %s main\n' \
        $kind "$archive" "$release" $kind "$archive" "$release-backports" >"$state/sources.list"
    local apt=(apt-get -qq -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
        -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=- -o "APT::Sandbox::User=$(id -un)"
        -t "$release-backports")
    "${apt[@]}" update
    case ${FETCH-} in
        dependencies) "${apt[@]}" install --download-only --no-install-recommends "${@:3}" ;;
        source) (cd "$folder" && "${apt[@]}" source --download-only "${@:3}") ;;
        *) (cd "$state/archives" && "${apt[@]}" download "${@:3}") ;;
    esac
    find "$state/archives" -name '*.deb' -exec dpkg -x {} "$folder" ';'
    rm -rf "$state"
    touch "$folder/.complete"
)
