if not meson.is_cross_build()
  script_programs += executable('fail_allocations', 'fail_allocations.c', dependencies: harness)
endif
script_tests += [['cases', 'cases/test_cases.py']]
