sources += files(
  'files.c',
  'function.c',
  'mnemonic.c',
  'module.c',
  'operand.c',
  'report.c',
  'source.c',
  'source_line.c',
  'statement.c',
  'symbol.c',
)
