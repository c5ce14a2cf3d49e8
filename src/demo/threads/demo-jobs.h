/* A job system: worker threads that run tasks with prerequisites and nested tasks. */

#pragma once

#include <stdint.h>

typedef struct DemoJobs DemoJobs;
typedef struct DemoTask DemoTask;

/* @index tells the nested tasks of one parent apart. */
typedef void (*DemoTaskFunc) (DemoTask *task, void *data, uint32_t index);

DemoJobs *demo_jobs_new (uint32_t n_workers);
void demo_jobs_free (DemoJobs *jobs);

/* Waits for all tasks and destroys them. The trace links the wait only to the task @last. */
void demo_jobs_finish (DemoJobs *jobs, DemoTask *last);

/* Creates a task. @name is not copied. */
DemoTask *demo_task_new (DemoJobs *jobs, const char *name, DemoTaskFunc func, void *data);

/* Call this before launching @task. A task can be the prerequisite of at most one other. */
void demo_task_depend (DemoTask *task, DemoTask *prerequisite);

/* Lets @task run as soon as its prerequisites have completed. */
void demo_task_launch (DemoTask *task);

/* Launches @count nested tasks that share the data of @parent, which must be running. @parent
 * completes only after they have. */
void demo_task_fork (DemoTask *parent, const char *name, DemoTaskFunc func, uint32_t count);
