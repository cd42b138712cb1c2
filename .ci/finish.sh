#!/bin/sh
# Trunk's last step: one stylesheet, the languages, and a checksum in every URL, so that a browser never mixes two releases.
set -eu
for name in base shell welcome question views chart layout workload lakehouse maintenance lessons; do
  cat "www/styles/$name.css"
done >"$TRUNK_STAGING_DIR/style.css"
# Some hosts serve only the file types that they know.
for locale in src/app/locales/*.properties; do
  cp "$locale" "$TRUNK_STAGING_DIR/$(basename "$locale" .properties).txt"
done
cd "$TRUNK_STAGING_DIR"
# The first screen waits for these two, so they lose their indentation and their one-line comments.
for file in app.js style.css; do
  sed -e 's/^ *//' -e '\|^/\*.*\*/$|d' -e '/^$/d' "$file" >trimmed
  mv trimmed "$file"
done
id=$(cat ./*.wasm ./*.js ./*.css ./*.txt | cksum | cut -d" " -f1)
sed "s/BUILD_ID/$id/g" index.html >index.new
mv index.new index.html
# The same page, with a policy that lets it read a store.
sed "s|connect-src 'self'|& https: http://127.0.0.1:* http://localhost:*|" index.html >remote.html
