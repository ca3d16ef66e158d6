# The compiler and all libraries come from the environment that environment.yml describes. pip does not name it.
if(SKBUILD)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(sys.base_prefix)"
                  OUTPUT_VARIABLE python_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_path(JALDI_ENV include/hwy/highway.h NO_DEFAULT_PATH
          PATHS $ENV{JALDI_ENV} ${python_prefix} $ENV{CONDA_PREFIX} ${CMAKE_CURRENT_SOURCE_DIR}/.env)
if(NOT JALDI_ENV)
  message(FATAL_ERROR "jaldi builds in its own environment: run `make env`, and use its pip or name it in JALDI_ENV")
endif()

list(APPEND CMAKE_PREFIX_PATH ${JALDI_ENV})
set(CMAKE_BUILD_RPATH ${JALDI_ENV}/lib ${JALDI_ENV}/lib/mariadb)
set(CMAKE_CXX_COMPILER ${JALDI_ENV}/bin/g++)
set(CMAKE_CXX_COMPILER_LAUNCHER ${JALDI_ENV}/bin/ccache)
set(CMAKE_INSTALL_LIBDIR lib)
