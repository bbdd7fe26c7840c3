// A transport moves bytes without blocking. They stack: each but the lowest reads and writes through the one below.
#ifndef GAMEWIRE_NET_IO_TRANSPORT_H
#define GAMEWIRE_NET_IO_TRANSPORT_H

#include "net/io/socket.h"

typedef enum gwi_io {
    GWI_DONE,
    GWI_AGAIN,  // the owner's task runs when it is worth another try
    GWI_END,    // the peer has sent all it will
    GWI_FAILED, // the report says why
} gwi_io;

// What a stack tells its owner.
typedef struct gwi_report {
    gw_error error;
    int os_error;
    uint64_t deadline;   // while opening: when to call again anyway
    const char *waiting; // while opening: for what
    char address[GWI_ADDRESS_TEXT];
} gwi_report;

typedef struct gwi_transport gwi_transport;

typedef struct gwi_transport_calls {
    // Called until it is done.
    gwi_io (*open)(gwi_transport *self, uint64_t now);
    // GWI_DONE means that at least one byte moved.
    gwi_io (*read)(gwi_transport *self, uint8_t *bytes, size_t capacity, size_t *size);
    gwi_io (*write)(gwi_transport *self, const uint8_t *bytes, size_t size, size_t *written);
    // Tells the peer that nothing more will be written. Called until it is done.
    gwi_io (*half_close)(gwi_transport *self);
    // Ends the whole stack.
    void (*close)(gwi_transport *self, bool reset);
} gwi_transport_calls;

struct gwi_transport {
    const gwi_transport_calls *calls;
    gwi_report *report;
};

#endif
