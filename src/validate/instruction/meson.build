sources += files('instruction.c', 'mismatch.c', 'modifiers.c', 'rules.c', 'span.c')

# Named checks of the ISA description that need only the instruction itself.
sources += files(
  'checks/fraction.c',
  'checks/fragments.c',
  'checks/scale_selectors.c',
  'checks/stray_sampler.c',
  'checks/variable_space.c',
)
