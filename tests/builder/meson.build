builder_fixture = declare_dependency(
  link_with: static_library('builder_fixture', 'fixture.c', 'running.c', 'sampler.c', dependencies: harness),
  dependencies: harness,
)
foreach name : ['build', 'compose', 'edit', 'errors', 'memory', 'values']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: builder_fixture)
  test('builder ' + name, program, suite: 'builder', timeout: 300)
endforeach

rebuild = executable('rebuild', 'rebuild.c', dependencies: libptx_dep)
builder_programs = [rebuild, ptxtool]
foreach _, example : examples
  builder_programs += example
endforeach
foreach name : meson.is_cross_build() ? [] : ['examples', 'rebuild', 'typed']
  test(
    'builder ' + name,
    python,
    args: files('test_@0@.py'.format(name)),
    suite: 'builder',
    env: script_env,
    timeout: 600,
    depends: builder_programs,
  )
endforeach
test('again', executable('test_again', 'test_again.c', dependencies: harness), suite: 'builder')
