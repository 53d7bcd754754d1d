/** Deals a run's chunks out to the lanes of Spark or Flink. */
package io.jdbcsync.cluster;
