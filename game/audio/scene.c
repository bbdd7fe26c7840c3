// The buses and the listener. Only the game's thread writes them, so it reads them without the mutex.
#include "game/audio/manager.h"

void gw_audio_get_bus_sized(size_t state_size, const gw_audio *audio, gw_audio_bus bus, gw_audio_bus_state *state)
{
    const gw_audio_bus_state *ours = (unsigned)bus < BUS_COUNT ? &audio->feeder.scene.buses[bus] : NULL;
    gwi_desc_copy(state, state_size, ours, sizeof *ours, NULL);
}

static gw_status set_bus(gw_audio *audio, gw_audio_bus bus, gw_audio_bus_state state)
{
    if ((unsigned)bus >= BUS_COUNT || isnan(state.volume))
        return GW_ERROR_ARGUMENT;
    gwi_lock(&audio->feeder.mutex);
    audio->feeder.scene.buses[bus] = state;
    gwi_unlock(&audio->feeder.mutex);
    return GW_OK;
}

gw_status gw_audio_set_volume(gw_audio *audio, gw_audio_bus bus, float volume)
{
    gw_audio_bus_state state = gw_audio_get_bus(audio, bus);
    state.volume = gwi_clamp(volume, 0, 1);
    return set_bus(audio, bus, state);
}

gw_status gw_audio_set_muted(gw_audio *audio, gw_audio_bus bus, bool muted)
{
    gw_audio_bus_state state = gw_audio_get_bus(audio, bus);
    state.muted = muted;
    return set_bus(audio, bus, state);
}

gw_status gw_audio_set_paused(gw_audio *audio, gw_audio_bus bus, bool paused)
{
    gw_audio_bus_state state = gw_audio_get_bus(audio, bus);
    state.paused = paused;
    return set_bus(audio, bus, state);
}

static gw_audio_vector direction_of(gw_audio_vector given, gw_audio_vector if_zero)
{
    double x = given.x, y = given.y, z = given.z, length = sqrt(x * x + y * y + z * z);
    return length == 0 ? if_zero : (gw_audio_vector){(float)(x / length), (float)(y / length), (float)(z / length)};
}

gw_status gw_audio_set_listener_sized(size_t listener_size, gw_audio *audio, const gw_audio_listener *listener)
{
    gw_audio_listener given;
    if (gwi_desc_copy(&given, sizeof given, listener, listener_size, NULL))
        return GW_ERROR_UNSUPPORTED;
    if (!listener || !gwi_is_position(given.position) || !gwi_is_position(given.forward) || !gwi_is_position(given.up))
        return GW_ERROR_ARGUMENT;
    gw_audio_vector forward = direction_of(given.forward, (gw_audio_vector){0, 0, -1});
    gw_audio_vector up = direction_of(given.up, (gw_audio_vector){0, 1, 0});
    // OpenAL wants the two at a right angle, but a camera that looks down usually passes the world's up.
    float lean = forward.x * up.x + forward.y * up.y + forward.z * up.z;
    if (fabsf(lean) > 0.999999f)
        return GW_ERROR_ARGUMENT;
    up = direction_of((gw_audio_vector){up.x - lean * forward.x, up.y - lean * forward.y, up.z - lean * forward.z}, up);
    audio->listener = (gw_audio_listener){given.position, forward, up};
    audio->listener_moved = true;
    // A sound that follows the player must move in the same instant, so then the update tells of both.
    for (size_t i = 0; i < audio->feeder.count; i++)
        if (audio->voices[i] && audio->voices[i]->locate)
            return GW_OK;
    gwi_sounds_sync(audio);
    return GW_OK;
}
