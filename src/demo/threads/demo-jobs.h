/* A job system: worker threads that run tasks with prerequisites and nested tasks. */

#pragma once

#include <stdint.h>

typedef struct DemoJobs DemoJobs;
typedef struct DemoTask DemoTask;

/* @index tells the nested tasks of one parent apart. */
typedef void (*DemoTaskFunc) (DemoTask *task, void *data, uint32_t index);

DemoJobs *demo_jobs_new (uint32_t n_workers);
void demo_jobs_free (DemoJobs *jobs);

/* Waits for every task, of which @last is the one that the others lead to, and destroys them. */
void demo_jobs_finish (DemoJobs *jobs, DemoTask *last);

/* @name is not copied. */
DemoTask *demo_task_new (DemoJobs *jobs, const char *name, DemoTaskFunc func, void *data);

/* Only before @task is launched. A task is the prerequisite of at most one other. */
void demo_task_depend (DemoTask *task, DemoTask *prerequisite);

/* It runs once its prerequisites have completed. */
void demo_task_launch (DemoTask *task);

/* From a running task: launches @count tasks on its data, which must complete before it does. */
void demo_task_fork (DemoTask *parent, const char *name, DemoTaskFunc func, uint32_t count);
