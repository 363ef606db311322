site_name: reflect
site_description: A memory that stops coding agents from repeating mistakes
docs_dir: ../../docs
site_dir: ../../build/site
use_directory_urls: false # so that the pages also work from a folder, with no server
hooks: [readme.py]

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # The anchors that GitHub makes, so that one link serves both.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

validation:
  absolute_links: warn
  anchors: warn
  unrecognized_links: warn
