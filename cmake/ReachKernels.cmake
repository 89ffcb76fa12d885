# What a target gets by linking Reach::kernels, both in Reach's own build and from an installed tree.
function(reach_define_kernels target plugin support_folder)
  set(targets $<TARGET_PROPERTY:REACH_TARGETS>)
  set(right -fplugin=${plugin} $<$<BOOL:${targets}>:-fplugin-arg-reach-targets=$<JOIN:${targets},$<COMMA>>>)
  foreach(language C CXX)
    set(version $<${language}_COMPILER_VERSION>)
    set(can_load $<AND:$<${language}_COMPILER_ID:Clang>,$<VERSION_GREATER_EQUAL:${version},22>,$<VERSION_LESS:${version},23>>)
    foreach(option IN LISTS right)
      target_compile_options(${target} INTERFACE $<$<AND:$<COMPILE_LANGUAGE:${language}>,${can_load}>:${option}>)
    endforeach()
    target_link_options(${target} INTERFACE $<$<LINK_LANG_AND_ID:${language},Clang>:--ld-path=${support_folder}/reach-ld>)
  endforeach()
  # It is an error only here, since any compiler can use Reach::runtime, and can compile a target's C.
  target_compile_options(${target} INTERFACE
    $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:${can_load}>>:-include${support_folder}/wrong-compiler.inc>)
  set_property(TARGET ${target} PROPERTY INTERFACE_LINK_DEPENDS ${plugin})
endfunction()
