test('simulation', executable('simulation', 'simulation.cpp', dependencies: [pagewalk_dep, doctest],
                              override_options: 'optimization=1'),
     suite: 'unit', timeout: 300)

# With the headers alone, since it switches the rules of evidence off one at a time.
test('hostile', executable('hostile', 'hostile/hostile.cpp', cpp_args: '-DPAGEWALK_WAIVABLE_RULES',
                           dependencies: [pagewalk_headers, doctest], override_options: 'optimization=1'),
     suite: 'slow', timeout: 900)
