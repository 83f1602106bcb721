foreach name : ['check', 'run', 'corpus', 'files', 'inspect', 'usage']
  script_tests += [['ptxtool', 'ptxtool/test_@0@.py'.format(name)]]
endforeach
