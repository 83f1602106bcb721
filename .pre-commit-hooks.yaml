# Both need ptxtool on the PATH: see docs/embedding.md.
- id: ptx-check
  name: ptxtool check
  description: Gives ptxas's verdict on PTX files.
  entry: ptxtool check
  language: system
  files: \.ptx$
- id: ptx-fmt
  name: ptxtool fmt
  description: Formats PTX files in place.
  entry: ptxtool fmt -i
  language: system
  files: \.ptx$
