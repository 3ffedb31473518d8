example_backends = real_backends + (sim_found ? ['sim'] : [])
mpiexec = find_program('mpiexec', required: false)
with_ranks = mpiexec.found() and 'gpt2_train_mpi' in applications ? ['gpt2_train_mpi'] : []
skipped_tests += with_ranks == [] ? {'example-gpt2_train_mpi': 'MPI is missing'} : {}

# Each script, and the examples that it runs.
foreach script, names : {'gpt2': ['gpt2'], 'llm': ['llm'], 'path_tracer': ['path_tracer'], 'heat': ['heat'], 'heat_mpi': ['heat', 'heat_mpi'],
                         'poisson': ['poisson'], 'all_reduce': ['all_reduce'],
                         'inverse_render': ['inverse_render'], 'gpt2_train': ['gpt2_train', 'gpt2'] + with_ranks}
  if script not in applications or not has_numpy or (script == 'heat_mpi' and not mpiexec.found())
    skipped_tests += {'example-' + script: 'NumPy is missing, or a package that docs/examples.md lists for it'}
    continue
  endif
  programs = []
  foreach name : names
    programs += applications[name]
  endforeach
  script_tests += {'name': 'example-' + script, 'program': python, 'args': [files(script + '_test.py'), programs, example_backends]}
endforeach
