sources += files(
  'declaration.c',
  'directive.c',
  'operand.c',
  'render.c',
)
