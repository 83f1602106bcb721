sources += files(
  'function.c',
  'instruction.c',
  'mnemonic.c',
  'module.c',
  'operand.c',
  'report.c',
  'source.c',
  'statement.c',
  'symbol.c',
)
