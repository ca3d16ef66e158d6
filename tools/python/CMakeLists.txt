find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The build folder has the whole package under python/, for PYTHONPATH.
set(staged ${PROJECT_BINARY_DIR}/python)
file(GLOB_RECURSE python_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py py.typed)
file(MAKE_DIRECTORY ${staged}/jaldi)
foreach(file IN LISTS python_files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${staged}/${file} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../${JALDI_S3_MODULE} ${staged}/jaldi/${JALDI_S3_MODULE} SYMBOLIC)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native STABLE_ABI NB_STATIC NB_DOMAIN jaldi NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP ${sources})
target_compile_definitions(_native PRIVATE JALDI_VERSION="${PROJECT_VERSION}")
target_compile_options(_native PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(_native PRIVATE jaldi_api_objects)
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
jaldi_standard_libraries_first(_native)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${staged}/jaldi UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  INSTALL_RPATH "${CMAKE_BUILD_RPATH}" BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(_native jaldi_s3)
nanobind_add_stub(jaldi_python MODULE _native OUTPUT ${staged}/jaldi/_native.pyi PYTHON_PATH ${staged}/jaldi
  DEPENDS _native)

set(into_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _native jaldi jaldi_s3 DESTINATION jaldi ${into_wheel})
install(FILES ${staged}/jaldi/_native.pyi DESTINATION jaldi ${into_wheel})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/operators/include DESTINATION jaldi ${into_wheel})
foreach(file IN LISTS python_files)
  install(FILES ${file} DESTINATION . RENAME ${file} ${into_wheel})
endforeach()
