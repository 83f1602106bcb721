sources += files('check.c', 'cpu.c', 'device.c', 'launch.c', 'program.c', 'tensor_map.c')
sources += files('gpu/device.c', 'gpu/driver.c', 'gpu/launch.c', 'gpu/log.c', 'gpu/module.c')
# Part of libc since glibc 2.34.
library_dependencies += cc.find_library('dl', required: false)
