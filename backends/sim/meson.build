runtime_sources += files('about.cpp')

if sim_found
  runtime_sources += files(
    'asynchronous.cpp',
    'checks/order.cpp',
    'checks/report.cpp',
    'checks/shadow.cpp',
    'code.cpp',
    'control.cpp',
    'device.cpp',
    'floats.cpp',
    'integers.cpp',
    'memory.cpp',
    'phases.cpp',
    'planes.cpp',
    'products.cpp',
    'schedule.cpp',
    'settings.cpp',
    'values.cpp',
  )
  runtime_args += '-DCUBEX_WITH_SIM'
endif
