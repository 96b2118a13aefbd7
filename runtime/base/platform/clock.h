// Clocks, for profiling and time limits. They never feed the simulation.
#ifndef KP_BASE_PLATFORM_CLOCK_H
#define KP_BASE_PLATFORM_CLOCK_H

// Seconds from an arbitrary start; never runs backward.
double kp_clock_seconds(void);

// Seconds of processor time that the calling thread has used.
double kp_clock_thread_seconds(void);

#endif
