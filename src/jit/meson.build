sources += files('check.c', 'device.c', 'driver.c', 'launch.c', 'log.c', 'memory.c', 'program.c')
# Part of libc since glibc 2.34.
library_dependencies += cc.find_library('dl', required: false)
