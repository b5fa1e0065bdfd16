/* Preloaded to flip byte 1000 of each large piece that recv() delivers first: a link that damages data. */
#define _GNU_SOURCE
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t recv(int socket, void* buffer, size_t length, int flags) {
  const ssize_t count = syscall(SYS_recvfrom, socket, buffer, length, flags, NULL, NULL);
  if (count > 1000) {
    ((unsigned char*)buffer)[1000] ^= 1U;
  }

  return count;
}
