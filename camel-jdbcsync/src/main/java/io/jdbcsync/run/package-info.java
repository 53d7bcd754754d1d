/** Executes a plan: start or resume, write each chunk once, recover, audit, finish. */
package io.jdbcsync.run;
