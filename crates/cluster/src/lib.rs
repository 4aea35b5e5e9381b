//! Scheduler, executor and job submission, on Ballista.
