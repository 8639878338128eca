#!/bin/sh
# For this user: the menu entry, the icon, the two file types and the command `tagstudio`.
# The folder must then stay where it is. `install.sh --remove` takes all of it back.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
command=$HOME/.local/bin/tagstudio
entry=$share/applications/tagstudio-audio.desktop
icon=$share/icons/hicolor/scalable/apps/tagstudio-audio.svg
types=$share/mime/packages/tagstudio-audio.xml

# An unrelated program has an entry of this name too. Only that of version 0.1 is ours to remove.
earlier=$share/applications/tagstudio.desktop
if grep -qs x-tagstudio-model "$earlier"; then
  rm -f "$earlier" "$share/mime/packages/tagstudio-types.xml" "${icon%-audio.svg}.svg"
fi

if [ "${1:-}" = --remove ]; then
  rm -f "$entry" "$icon" "$types"
  if [ "$(readlink "$command")" = "$here/tagstudio" ]; then rm "$command"; fi
else
  for file in "$command" "$entry" "$icon" "$types"; do mkdir -p "$(dirname "$file")"; done
  [ -e "$command" ] || ln -sf "$here/tagstudio" "$command"
  cp "$here/icon.svg" "$icon"
  cp "$here/tagstudio-audio.xml" "$types"
  # A desktop entry wants these characters escaped twice over.
  quoted=$(printf %s "$here/tagstudio" | sed 's/[\\"`$]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
  { grep -v '^Exec=' "$here/tagstudio-audio.desktop"; printf 'Exec="%s" %%F\n' "$quoted"; } >"$entry"
fi
if command -v update-mime-database >/dev/null; then update-mime-database "$share/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$share/applications"; fi
