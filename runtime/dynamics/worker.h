// The working memory of one thread.
#ifndef KP_DYNAMICS_WORKER_H
#define KP_DYNAMICS_WORKER_H

#include "dynamics/contacts/contacts.h"
#include "dynamics/solver/solver.h"

typedef struct kp_worker {
  kp_contact_scratch contacts;
  kp_solver solver;
  char spacing[128]; // So that no two threads write to one cache line.
} kp_worker;

#endif
