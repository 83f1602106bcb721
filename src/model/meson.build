sources += files(
  'files.c',
  'function.c',
  'mnemonic.c',
  'module.c',
  'operand.c',
  'report.c',
  'source.c',
  'statement.c',
  'symbol.c',
)
