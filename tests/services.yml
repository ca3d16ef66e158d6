# Programs that tests start. Their libraries would clash with those of environment.yml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mysql-server
  - firefox
  - geckodriver
  - gtk3
  - alsa-lib
