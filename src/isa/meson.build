isa_generated = custom_target(
  output: ['tables.c', 'manual.c', 'counts.h', 'expressions.inc'],
  depfile: 'tables.d',
  command: [python, generator, '--depfile', '@DEPFILE@', '@OUTPUT@'],
)
private_headers += [isa_generated[2], isa_generated[3]]
sources += [isa_generated[0], isa_generated[1]]
sources += files('evaluate.c', 'facts.c', 'formats.c', 'match.c', 'query.c', 'signature.c', 'wording.c', 'words.c')
