sources += files(
  'declaration.c',
  'directive.c',
  'instruction.c',
  'operand.c',
  'render.c',
)
