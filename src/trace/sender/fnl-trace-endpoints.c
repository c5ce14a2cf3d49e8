#include "fnl-trace-endpoints.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "fnl-wire-writer.h"
#include "system/fnl-trace-warn.h"

#define SOCKET_FLAGS (SOCK_CLOEXEC | SOCK_NONBLOCK)
#define BIND_PATIENCE_MS 250

typedef union
{
  struct sockaddr any;
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
  struct sockaddr_un local;
} Address;

/* Closes @fd, warns "cannot @action @subject" unless @action is NULL, and returns -1. Keeps
 * errno. */
static int
fail (int fd, const char *action, const char *subject, const char *reason)
{
  int saved_errno = errno;

  if (action != NULL)
    fnl_trace_warn (reason ? 0 : errno, "cannot %s %s%s%s", action, subject, reason ? ": " : "",
                    reason ? reason : "");
  if (fd >= 0)
    close (fd);
  errno = saved_errno;
  return -1;
}

/* Builds the abstract socket address for @name. Control characters become spaces, since they would
 * break the lines of /proc/net/unix, where viewers find games. */
static socklen_t
make_local_address (Address *address, const char *name)
{
  size_t length = fnl_wire_string_length (name, sizeof address->local.sun_path - 1);

  address->local = (struct sockaddr_un){ .sun_family = AF_UNIX };
  for (size_t i = 0; i < length; i++)
    address->local.sun_path[1 + i] = (unsigned char) name[i] < ' ' ? ' ' : name[i];
  return (socklen_t) (offsetof (struct sockaddr_un, sun_path) + 1 + length);
}

static bool
peer_is_same_user (int fd)
{
  struct ucred peer;
  socklen_t size = sizeof peer;

  if (getsockopt (fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
    return false;

  errno = EACCES;
  return peer.uid == geteuid ();
}

int
fnl_trace_connect_local (const char *name)
{
  int fd = socket (AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0);
  Address address;
  socklen_t size = make_local_address (&address, name);

  if (fd < 0 || connect (fd, &address.any, size) != 0 || !peer_is_same_user (fd))
    return fail (fd, NULL, NULL, NULL);
  return fd;
}

int
fnl_trace_listen_local (const char *game_name)
{
  const char *group = secure_getenv ("FENCELINE_NAMESPACE");
  int fd = socket (AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0);

  /* Games in different containers may have the same process id, so a taken name is tried again with
   * the next number. */
  for (int attempt = 0; fd >= 0 && attempt < 100; attempt++)
    {
      char name[2 * sizeof (Address)];
      Address address;

      snprintf (name, sizeof name, FNL_WIRE_SOCKET_PREFIX "%.32s/%u/%d/%d/%.120s",
                group ? group : "", (unsigned int) geteuid (), (int) getpid (), attempt, game_name);
      if (bind (fd, &address.any, make_local_address (&address, name)) == 0 && listen (fd, 16) == 0)
        return fd;
      if (errno != EADDRINUSE)
        break;
    }
  return fail (fd, "listen for", "local viewers", NULL);
}

/* Parses "PORT", "1.2.3.4:PORT" or "[::1]:PORT". Host names are refused, as a lookup can block. */
static socklen_t
parse_address (const char *text, Address *address)
{
  const char *colon = strrchr (text, ':');
  const char *digits = colon ? colon + 1 : text;
  int bracket = colon && text[0] == '[' && colon[-1] == ']';
  char host[INET6_ADDRSTRLEN + 1] = "127.0.0.1";
  char *end;
  unsigned long port = strtoul (digits, &end, 10);

  if (*digits < '0' || *digits > '9' || *end != 0 || port > UINT16_MAX)
    return 0;
  if (colon != NULL)
    snprintf (host, sizeof host, "%.*s", (int) (colon - text) - 2 * bracket, text + bracket);

  if (bracket)
    {
      address->v6 =
          (struct sockaddr_in6){ .sin6_family = AF_INET6, .sin6_port = htons ((uint16_t) port) };
      return inet_pton (AF_INET6, host, &address->v6.sin6_addr) == 1 ? sizeof address->v6 : 0;
    }

  address->v4 = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = htons ((uint16_t) port) };
  return inet_pton (AF_INET, host, &address->v4.sin_addr) == 1 ? sizeof address->v4 : 0;
}

static bool
is_loopback (const Address *address)
{
  if (address->any.sa_family == AF_INET6)
    return IN6_IS_ADDR_LOOPBACK (&address->v6.sin6_addr);
  return ntohl (address->v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

/* Retries bind() for a moment, because after a crash or an exec the earlier program's keeper still
 * holds the port. */
static bool
bind_patiently (int fd, const Address *address, socklen_t size)
{
  for (int waited_ms = 0; bind (fd, &address->any, size) != 0; waited_ms += 5)
    {
      if (errno != EADDRINUSE || waited_ms >= BIND_PATIENCE_MS)
        return false;
      usleep (5000);
    }
  return true;
}

int
fnl_trace_listen_tcp (const char *text, bool has_token, uint16_t *port)
{
  Address address;
  socklen_t size = parse_address (text, &address);
  int fd;

  errno = EINVAL;
  if (size == 0)
    return fail (-1, "listen on", text, "give PORT, or a numeric ADDRESS:PORT");

  errno = EACCES;
  if (!has_token && !is_loopback (&address))
    return fail (-1, "listen on", text,
                 "an address beyond loopback needs a token (FENCELINE_TOKEN)");

  fd = socket (address.any.sa_family, SOCK_STREAM | SOCKET_FLAGS, 0);
  if (fd < 0 || setsockopt (fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof (int)) != 0
      || !bind_patiently (fd, &address, size) || listen (fd, 16) != 0
      || getsockname (fd, &address.any, &size) != 0)
    return fail (fd, "listen on", text, NULL);

  *port = ntohs (address.any.sa_family == AF_INET6 ? address.v6.sin6_port : address.v4.sin_port);
  return fd;
}

int
fnl_trace_accept (int listener, bool is_local)
{
  int fd = accept4 (listener, NULL, NULL, SOCKET_FLAGS);

  if (fd < 0 || (is_local && !peer_is_same_user (fd)))
    return fail (fd, NULL, NULL, NULL);

  if (!is_local)
    setsockopt (fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof (int));
  return fd;
}

static void
split_address (const Address *address, uint32_t *host, uint16_t *port)
{
  if (address->any.sa_family == AF_INET6)
    memcpy (host, &address->v6.sin6_addr, sizeof address->v6.sin6_addr);
  else
    *host = address->v4.sin_addr.s_addr;
  *port = address->any.sa_family == AF_INET6 ? address->v6.sin6_port : address->v4.sin_port;
}

/* TCP has no SO_PEERCRED, so this looks up the peer's socket through sock_diag, as ss(8) does. A
 * closed socket reports user 0, so one without an inode is refused, lest it pass for root's. */
bool
fnl_trace_tcp_peer_is_trusted (int fd)
{
  struct
  {
    struct nlmsghdr header;
    struct inet_diag_req_v2 body;
  } request = {
    { .nlmsg_len = sizeof request,
      .nlmsg_type = SOCK_DIAG_BY_FAMILY,
      .nlmsg_flags = NLM_F_REQUEST },
    { .sdiag_protocol = IPPROTO_TCP,
      .id.idiag_cookie = { INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE } },
  };
  struct
  {
    struct nlmsghdr header;
    struct inet_diag_msg body;
  } reply;
  Address here = { 0 }, there = { 0 };
  bool is_found;
  int kernel;

  if (getsockname (fd, &here.any, &(socklen_t){ sizeof here }) != 0
      || getpeername (fd, &there.any, &(socklen_t){ sizeof there }) != 0
      || (kernel = socket (AF_NETLINK, SOCK_DGRAM | SOCKET_FLAGS, NETLINK_SOCK_DIAG)) < 0)
    return false;

  request.body.sdiag_family = (uint8_t) there.any.sa_family;
  split_address (&there, request.body.id.idiag_src, &request.body.id.idiag_sport);
  split_address (&here, request.body.id.idiag_dst, &request.body.id.idiag_dport);
  is_found = send (kernel, &request, sizeof request, 0) == sizeof request
             && recv (kernel, &reply, sizeof reply, 0) == sizeof reply
             && reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
  close (kernel);

  return is_found && reply.body.idiag_state != TCP_LISTEN && reply.body.idiag_inode != 0
         && (reply.body.idiag_uid == geteuid () || reply.body.idiag_uid == 0);
}
