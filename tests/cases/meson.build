script_programs += executable('fail_allocations', 'fail_allocations.c', dependencies: harness)
script_tests += [['cases', 'cases/test_cases.py']]
