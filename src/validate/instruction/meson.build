sources += files('../gates.c', '../requirements.c')
sources += files('instruction.c', 'misfit.c', 'modifiers.c', 'operand.c', 'rules.c', 'span.c', 'vector.c')

foreach family : ['arith', 'memory', 'matrix']
  if import('fs').exists(family / 'meson.build')
    subdir(family)
  endif
endforeach
