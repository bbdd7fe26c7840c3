// expat, with the limits and the error handling that XML sources and workbooks share.
#ifndef GAMEWIRE_CONFIG_MARKUP_H
#define GAMEWIRE_CONFIG_MARKUP_H

#include "config/compiler/sheet.h"

typedef struct gwi_markup gwi_markup;

// Names come without their namespace prefix. A handler returns false to stop, once it has reported why.
struct gwi_markup {
    gwi_source *source;
    const char *part; // the file inside a workbook, or NULL
    bool (*open)(gwi_markup *markup, const char *name, const char **attributes);
    bool (*close)(gwi_markup *markup, const char *name, gw_text text); // the text since the last tag; may be NULL
    // Fills the buffer and returns how much it put there: 0 at the end, or -1 after reporting an error.
    ptrdiff_t (*read)(gwi_markup *markup, void *buffer, size_t size);
    void *user;

    struct XML_ParserStruct *parser;
    gwi_chars text;
    int depth; // in both handlers, 1 for the root
    bool stopped;
    gw_text text_before; // in `open`: what came since the last tag, without the blanks around it
};

bool gwi_parse_markup(gwi_markup *markup, const char *encoding);
uint32_t gwi_markup_line(const gwi_markup *markup);
const char *gwi_local_name(const char *name);
// "" if the element lacks it.
const char *gwi_attribute(const char **attributes, const char *name);

#endif
