test('simulation', executable('simulation', 'simulation.cpp', dependencies: [pagewalk_dep, doctest],
                              override_options: 'optimization=1'),
     suite: 'unit', timeout: 300)
