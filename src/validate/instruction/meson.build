sources += files('instruction.c', 'misfit.c', 'modifiers.c', 'operand.c', 'rules.c', 'span.c', 'vector.c')

# Named checks of the ISA description that need only the instruction itself.
sources += files(
  'checks/fraction.c',
  'checks/fragments.c',
  'checks/lone_scope.c',
  'checks/scale_selectors.c',
  'checks/stray_sampler.c',
  'checks/variable_space.c',
)
