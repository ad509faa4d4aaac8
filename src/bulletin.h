/* News of a run that takes long. Slow is not hung, so it only says where the time goes. */
#ifndef WARPSCHOOL_BULLETIN_H
#define WARPSCHOOL_BULLETIN_H

#include "device/device.h"

typedef struct {
    gint64 began, due, next_look;
    bool has_stopped;
    SimProgress stopped_in;
} Bulletin;

Bulletin bulletin_begin(void);

/* Call it often. It prints a line after 10 s, and then at ever longer intervals. */
void bulletin_update(Bulletin *bulletin, Device *device);

/* When the run is about to be stopped, and when it has been. */
void bulletin_note_stop(Bulletin *bulletin, Device *device);
void bulletin_print_stop(const Bulletin *bulletin, const Device *device);

#endif
