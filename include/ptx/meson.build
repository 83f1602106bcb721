# The generator writes a depfile, since it reads every description file.
generated_headers = [
  custom_target(
    output: 'enums.h',
    depfile: 'enums.d',
    command: [python, generator, '--depfile', '@DEPFILE@', '@OUTPUT@'],
    install: true,
    install_dir: get_option('includedir') / 'ptx',
  ),
  custom_target(
    output: 'typed_calls.h',
    depfile: 'typed_calls.d',
    command: [python, generator, '--depfile', '@DEPFILE@', '@OUTPUT@'],
    install: true,
    install_dir: get_option('includedir') / 'ptx',
  ),
]
