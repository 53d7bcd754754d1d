/** What a job will do to both sides, worked out once before anything is written, and how that differs from an earlier plan. */
package io.jdbcsync.plan;
