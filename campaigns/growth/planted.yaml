# Is a planted table of 64 bytes for each peer found beside 256 MiB of data, from 2 to 16 ranks? The
# cell of 64 ranks is not fitted: it tests the prediction. Needs mpicc, mpicxx and mpifort.
#   evenarm run campaigns/growth/planted.yaml --html planted.html
schema: evenarm.campaign/1
name: planted
reps: 1
timeout: 10m
heap: true
compare: []
env:
  # With many ranks on a busy core, OpenMPI can miss that a rank called MPI_Finalize.
  OMPI_MCA_orte_allowed_exit_without_sync: "1"
  # These programs send nothing, and start sooner if OpenMPI looks for no network.
  OMPI_MCA_pml: ob1
  OMPI_MCA_btl: self,vader

setup: [mpicc, -g, halo.c, -o, "{out}/{arm}"]
command: ["{out}/{arm}", "{arm}"]
arms:
  - {name: clean}
  - {name: table}
  - {name: wrapped}
  - {name: cxx, setup: [mpicxx, -g, halo.cpp, -o, "{out}/cxx"]}
  - {name: fortran, setup: [mpifort, -g, halo.f90, -o, "{out}/fortran"]}
matrix: {ranks: [2, 4, 8, 16, 64]}
cell_name: "p{ranks}"

assert:
  - {name: the clean program scales, growth: sites, arms: clean, cells: &ladder [p2, p4, p8, p16]}
  - {name: the others scale, growth: sites, arms: [table, wrapped, cxx, fortran], cells: *ladder}
  - name: the table is named by its line, and holds 64 bytes for each peer
    holds: >-
      table.site_most_bytes."halo.c:23" == 64 * cell.ranks and
      wrapped.site_most_bytes."halo.c:28" == 64 * cell.ranks and
      cxx.site_most_bytes."halo.cpp:16" == 64 * cell.ranks and
      fortran.site_most_bytes."halo.f90:17" == 64 * cell.ranks
waivers:
  - {assertion: the others scale, reason: their table is planted}

tables:
  - name: Predicted from 2 to 16 ranks
    ladder: &tables
      - {name: C, value: 'table.site_most_bytes."halo.c:23"'}
      - {name: C with a wrapper, value: 'wrapped.site_most_bytes."halo.c:28"'}
      - {name: C++, value: 'cxx.site_most_bytes."halo.cpp:16"'}
      - {name: Fortran, value: 'fortran.site_most_bytes."halo.f90:17"'}
    over: cell.ranks
    cells: *ladder
    at: 64
    plot: false
  - {name: Measured at 64 ranks, values: *tables, cells: p64}
