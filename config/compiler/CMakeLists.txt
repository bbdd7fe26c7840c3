gamewire_library(config_compiler
    compile.c memory.c names.c report.c sources.c ${gamewire_platform}/files.c
    text.c number.c date.c value.c
    sheet.c tree.c decode.c csv.c notes.c json.c json_text.c markup.c xml.c xml_outline.c
    xlsx.c xlsx_cells.c xlsx_styles.c
    header.c header_words.c header_plain.c header_luban.c header_titles.c vertical.c left_out.c short_rows.c totals.c merges.c
    type.c labels.c schema.c schema_types.c schema_init.c keys.c combine.c
    titles.c gather.c shapes.c split.c inner.c inner_items.c inner_members.c any.c places.c
    items.c spelling.c infer.c convert.c references.c index.c id_patterns.c perfect_hash.c write.c)
target_link_libraries(gamewire_config_compiler PUBLIC gamewire::config PRIVATE gamewire::base_internal)

# These are linked by path rather than as packages, so find_package(gamewire) needs none of them.
foreach(name expat zip jansson)
    string(TOUPPER GAMEWIRE_${name} found)
    find_path(${found}_INCLUDE ${name}.h)
    find_library(${found} NAMES ${name} lib${name} lib${name}MD lib${name}MT) # the last three for MSVC
    if(NOT ${found}_INCLUDE OR NOT ${found})
        message(FATAL_ERROR "The table compiler needs lib${name} and its header. Install it, or build only the "
                            "libraries with -DGAMEWIRE_BUILD_TOOLS=OFF.")
    endif()
    target_include_directories(gamewire_config_compiler SYSTEM PRIVATE ${${found}_INCLUDE})
    target_link_libraries(gamewire_config_compiler PRIVATE ${${found}})
endforeach()

if(WIN32)
    target_sources(gamewire_config_compiler PRIVATE windows/encodings.c)
else()
    find_package(Iconv REQUIRED)
    target_sources(gamewire_config_compiler PRIVATE posix/encodings.c posix/pages.c)
    target_include_directories(gamewire_config_compiler SYSTEM PRIVATE ${Iconv_INCLUDE_DIRS})
    target_link_libraries(gamewire_config_compiler PRIVATE ${Iconv_LIBRARIES})
endif()
