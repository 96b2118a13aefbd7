// A transport over ENet: reliable messages in order on one channel, and loose ones on another.
#include <enet/enet.h>
#include <errno.h>
#include <lauxlib.h>
#include <lua.h>
#include <stdbool.h>
#include <string.h>

enum { RELIABLE, LOOSE, CHANNEL_COUNT };
enum { SILENCE_MILLISECONDS = 5000, SOCKET_BUFFER = 1 << 20, LINGERING_ROUNDS = 150 };

static const char *const TYPE = "UDP transport";

typedef struct transport {
  ENetHost *host;
  ENetPacket *packet; // Held here while Lua copies it, since that may raise an error.
} transport;

static ENetHost *check_host(lua_State *L) {
  const transport *self = luaL_checkudata(L, 1, TYPE);
  if (!self->host) luaL_error(L, "the transport is closed");
  return self->host;
}

static ENetPeer *check_peer(lua_State *L) {
  ENetHost *host = check_host(L);
  lua_Integer number = luaL_checkinteger(L, 2);
  luaL_argcheck(L, number >= 1 && number <= (lua_Integer)host->peerCount, 2, "no such peer");
  return &host->peers[number - 1];
}

static int fail(lua_State *L, const char *code, const char *what, const char *cause) {
  lua_pushnil(L);
  lua_pushstring(L, code);
  lua_pushfstring(L, "cannot %s %s:%I: %s", what, lua_tostring(L, 1), lua_tointeger(L, 2), cause);
  return 3;
}

static bool read_address(lua_State *L, ENetAddress *address) {
  const char *name = luaL_checkstring(L, 1);
  lua_Integer port = luaL_checkinteger(L, 2);
  luaL_argcheck(L, port >= 0 && port <= UINT16_MAX, 2, "a port is from 0 to 65535");
  address->port = (enet_uint16)port;
  return enet_address_set_host(address, name) == 0;
}

// Argument 3 is the longest message that a peer may send.
static ENetHost *push_host(lua_State *L, const ENetAddress *address, size_t peers) {
  size_t longest = (size_t)luaL_checkinteger(L, 3);
  transport *self = lua_newuserdatauv(L, sizeof *self, 0);
  *self = (transport){0};
  luaL_setmetatable(L, TYPE);
  self->host = enet_host_create(address, peers, CHANNEL_COUNT, 0, 0);
  if (!self->host) return NULL;
  self->host->maximumPacketSize = longest;
  self->host->maximumWaitingData = 4 * longest + SOCKET_BUFFER / 4;
  enet_socket_set_option(self->host->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER);
  return self->host;
}

static int listen_at(lua_State *L) {
  ENetAddress address;
  lua_Integer peers = luaL_checkinteger(L, 4);
  luaL_argcheck(L, peers >= 1 && peers <= ENET_PROTOCOL_MAXIMUM_PEER_ID, 4, "too many peers");
  if (!read_address(L, &address)) return fail(L, "address", "listen on", "there is no such host");
  return push_host(L, &address, (size_t)peers) ? 1 : fail(L, "io", "listen on", strerror(errno));
}

static int connect_to(lua_State *L) {
  ENetAddress address;
  if (!read_address(L, &address)) return fail(L, "address", "connect to", "there is no such host");
  ENetHost *host = push_host(L, NULL, 1);
  ENetPeer *peer = host ? enet_host_connect(host, &address, CHANNEL_COUNT, 0) : NULL;
  if (!peer) return fail(L, "io", "connect to", strerror(errno));
  enet_peer_timeout(peer, 0, SILENCE_MILLISECONDS, SILENCE_MILLISECONDS);
  return 1;
}

static void release_packet(transport *self) {
  if (self->packet) enet_packet_destroy(self->packet);
  self->packet = NULL;
}

static int receive(lua_State *L) {
  static const char *const kinds[] = {[ENET_EVENT_TYPE_CONNECT] = "connect",
                                      [ENET_EVENT_TYPE_DISCONNECT] = "disconnect",
                                      [ENET_EVENT_TYPE_RECEIVE] = "message"};
  ENetHost *host = check_host(L);
  transport *self = lua_touserdata(L, 1);
  ENetEvent event;
  release_packet(self);
  if (enet_host_service(host, &event, 0) <= 0) return 0;
  lua_Integer peer = event.peer - host->peers + 1;
  self->packet = event.packet;
  if (event.type == ENET_EVENT_TYPE_CONNECT) {
    enet_peer_timeout(event.peer, 0, SILENCE_MILLISECONDS, SILENCE_MILLISECONDS);
    // The server keeps to its own budget, so ENet need not drop packets when the delay varies.
    enet_peer_throttle_configure(event.peer, ENET_PEER_PACKET_THROTTLE_INTERVAL, 2, 0);
  }
  if (event.packet) lua_pushlstring(L, (const char *)event.packet->data, event.packet->dataLength);
  lua_pushstring(L, kinds[event.type]);
  lua_pushinteger(L, peer);
  if (!event.packet) return 2;
  lua_rotate(L, -3, -1);
  return 3;
}

// ENet has one limit for both directions, and only what comes in needs it.
static int send_message(lua_State *L) {
  size_t size = 0;
  const char *bytes = luaL_checklstring(L, 3, &size);
  bool reliable = lua_toboolean(L, 4);
  ENetPeer *peer = check_peer(L);
  enet_uint32 loose = ENET_PACKET_FLAG_UNSEQUENCED | ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT;
  ENetPacket *packet =
      enet_packet_create(bytes, size, reliable ? ENET_PACKET_FLAG_RELIABLE : loose);
  if (!packet) return luaL_error(L, "out of memory");
  size_t longest = peer->host->maximumPacketSize;
  peer->host->maximumPacketSize = ENET_HOST_DEFAULT_MAXIMUM_PACKET_SIZE;
  if (enet_peer_send(peer, reliable ? RELIABLE : LOOSE, packet) < 0) enet_packet_destroy(packet);
  peer->host->maximumPacketSize = longest;
  return 0;
}

static int disconnect(lua_State *L) {
  enet_peer_disconnect_later(check_peer(L), 0);
  return 0;
}

static int flush(lua_State *L) {
  enet_host_flush(check_host(L));
  return 0;
}

static int get_port(lua_State *L) {
  lua_pushinteger(L, check_host(L)->address.port);
  return 1;
}

static int free_transport(lua_State *L) {
  transport *self = luaL_checkudata(L, 1, TYPE);
  release_packet(self);
  if (!self->host) return 0;
  for (size_t peer = 0; peer < self->host->peerCount; peer++) {
    enet_peer_disconnect_now(&self->host->peers[peer], 0);
  }
  enet_host_destroy(self->host);
  self->host = NULL;
  return 0;
}

static bool has_unconfirmed_messages(const ENetHost *host) {
  for (size_t index = 0; index < host->peerCount; index++) {
    const ENetPeer *peer = &host->peers[index];
    if (peer->state == ENET_PEER_STATE_DISCONNECT_LATER) return true;
  }
  return false;
}

// A peer throws away what it has not read when it hears of the end, such as the reason for it. So
// this waits a moment for the last messages to be confirmed.
static int close_transport(lua_State *L) {
  const transport *self = luaL_checkudata(L, 1, TYPE);
  if (self->host) enet_host_flush(self->host);
  for (int round = 0; round < LINGERING_ROUNDS; round++) {
    if (!self->host || !has_unconfirmed_messages(self->host)) break;
    ENetEvent event;
    if (enet_host_service(self->host, &event, 2) > 0 && event.packet)
      enet_packet_destroy(event.packet);
  }
  return free_transport(L);
}

__attribute__((visibility("default"))) int luaopen_kipup_net(lua_State *L);

int luaopen_kipup_net(lua_State *L) {
  static const luaL_Reg functions[] = {{"listen", listen_at}, {"connect", connect_to}, {0}};
  static const luaL_Reg methods[] = {{"receive", receive},
                                     {"send", send_message},
                                     {"disconnect", disconnect},
                                     {"flush", flush},
                                     {"port", get_port},
                                     {"close", close_transport},
                                     {"__close", close_transport},
                                     {"__gc", free_transport},
                                     {0}};
  if (enet_initialize() != 0) return luaL_error(L, "ENet failed to start");
  luaL_newmetatable(L, TYPE);
  luaL_setfuncs(L, methods, 0);
  lua_pushvalue(L, -1);
  lua_setfield(L, -2, "__index");
  luaL_newlib(L, functions);
  return 1;
}
