#!/bin/sh
# install-released.sh COMMIT FOLDER: takes a release from git, and has its own Makefile install its
# locked packages and build its page.
set -eu
commit=$1
folder=$2

git cat-file -e "$commit^{commit}" 2>/dev/null || {
    echo "Commit $commit is not in this copy: use a git clone, and if it is shallow run git fetch --unshallow" >&2
    exit 1
}
rm -rf "$folder"
mkdir -p "$folder"
git archive "$commit" | tar -x -C "$folder"
MAKEFLAGS='' scripts/with-progress.sh "Installing release $commit into $folder" \
    make -C "$folder" install page
