# Tests main, and publishes it to GitHub Pages if it passes.
# In the repository's settings, set the source of Pages to "GitHub Actions".
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/.cache/skipmap
          key: skipmap-${{ hashFiles('Cargo.lock', '.ci/tools.sh') }}
      # zstd is C, and `./dev` would ask before it used sudo.
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq clang llvm shellcheck
      # The tests package the site, so what is deployed is what they passed on.
      - run: .ci/run
      - run: unzip -q release/skipmap-site.zip -d site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
