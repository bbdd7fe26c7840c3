// The idle objects. A plain pool stacks them, which the inline paths can do. One that keeps an order links them in a
// list, from whose middle an object can expire without moving the others.
#ifndef GAMEWIRE_POOL_IDLE_H
#define GAMEWIRE_POOL_IDLE_H

#include "pool/internal.h"

// Room for one more object, so that its release cannot fail.
bool gwi_stack_make_room(gw_pool *pool);
void gwi_stack_push(gw_pool *pool, void *object, uint8_t *phase);
gwi_pool_entry gwi_stack_pop(gw_pool *pool);
// Takes off the objects that were destroyed, and frees the room that no object needs.
void gwi_stack_sweep(gw_pool *pool);
// For when slabs have been freed, since a release trusts the entry at the top.
void gwi_stack_forget_above_top(gw_pool *pool);
void gwi_stack_free(gw_pool *pool);

// Puts a slot before `newer`, or at the end for NO_SLOT.
GWI_INLINE void list_insert(const gw_pool *pool, slot_list *list, uint32_t slot, uint32_t newer)
{
    uint32_t *back = newer == NO_SLOT ? &list->newest : &notes_of(pool, newer)->older, older = *back;
    slot_notes *notes = notes_of(pool, slot);
    notes->older = older;
    notes->newer = newer;
    *back = *(older == NO_SLOT ? &list->oldest : &notes_of(pool, older)->newer) = slot;
}

GWI_INLINE void list_remove(const gw_pool *pool, slot_list *list, uint32_t slot)
{
    slot_notes notes = *notes_of(pool, slot);
    *(notes.older == NO_SLOT ? &list->oldest : &notes_of(pool, notes.older)->newer) = notes.newer;
    *(notes.newer == NO_SLOT ? &list->newest : &notes_of(pool, notes.newer)->older) = notes.older;
}

GWI_INLINE void push_idle(gw_pool *pool, pool_place place, bool resting)
{
    GWI_HIDE(place.object, pool->stride);
    if (!pool->keeps_order) {
        gwi_stack_push(pool, place.object, place.phase);
        return;
    }
    *place.phase = GWI_POOL_IDLE;
    slot_notes *notes = notes_of(pool, place.slot);
    list_insert(pool, &pool->idle, place.slot, resting ? NO_SLOT : pool->first_resting);
    notes->time_us = pool->now_us;
    notes->frame = pool->frame;
    pool->idle_elsewhere++;
    if (resting && !pool->resting++)
        pool->first_resting = place.slot;
}

// With `keeps_order`, for an object that is not resting.
GWI_INLINE void unlink_idle(gw_pool *pool, uint32_t slot)
{
    if (slot == pool->next_to_ask)
        pool->next_to_ask = notes_of(pool, slot)->newer;
    list_remove(pool, &pool->idle, slot);
    pool->idle_elsewhere--;
}

// Takes the next object to hand out. There must be one that is not resting.
GWI_INLINE pool_place pop_idle(gw_pool *pool)
{
    if (!pool->keeps_order) {
        gwi_pool_entry taken = gwi_stack_pop(pool);
        pool_place found = {0};
        find_object(pool, taken.object, &found);
        return (pool_place){taken.object, taken.phase, found.slot};
    }
    pool_place place = place_of(pool, pool->desc.reuse_oldest ? pool->idle.oldest
                                      : pool->resting         ? notes_of(pool, pool->first_resting)->older
                                                              : pool->idle.newest);
    unlink_idle(pool, place.slot);
    return place;
}

#endif
