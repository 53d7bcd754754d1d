/**
 * The Camel component and its DSL. The public API is {@code JdbcSync}, {@code JdbcSyncConstants}, {@code Copy},
 * {@code RowSteps} and the builders, with the enums that those take; {@code Rows}, {@code Row}, {@code RowKind}, and
 * {@code SyncException} with its {@code Failure}; and the results {@code Progress}, {@code Forecast}, {@code Verdict}
 * and {@code RunEntry}. Other classes, and the methods that take or give one, are internal.
 */
package io.jdbcsync.camel;
