package io.jdbcsync.camel;

import io.jdbcsync.data.Kind;
import io.jdbcsync.data.Rows;
import io.jdbcsync.data.Values;
import java.time.temporal.Temporal;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.StreamSupport;
import org.apache.camel.AsyncCallback;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.model.DataFormatDefinition;
import org.apache.camel.model.MarshalDefinition;
import org.apache.camel.model.dataformat.CsvDataFormat;
import org.apache.camel.model.dataformat.JsonDataFormat;
import org.apache.camel.spi.InterceptStrategy;
import org.apache.camel.support.processor.DelegateAsyncProcessor;
import org.jspecify.annotations.Nullable;

/** Hands Camel's CSV and JSON data formats, as text, the values of a chunk that they would garble or refuse. */
final class Marshalling implements InterceptStrategy {
    @Override
    public Processor wrapProcessorInInterceptors(
            CamelContext context, NamedNode node, Processor target, @Nullable Processor next) {
        Predicate<Object> asText =
                node instanceof MarshalDefinition marshal ? troubles(marshal.getDataFormatType()) : null;
        return asText == null
                ? target
                : new DelegateAsyncProcessor(target) {
                    @Override
                    public boolean process(Exchange exchange, AsyncCallback callback) {
                        if (exchange.getIn().getBody() instanceof Rows rows) {
                            Iterable<Map<String, Object>> lazy = () -> StreamSupport.stream(rows.spliterator(), false)
                                    .map(row -> spelt(row, asText))
                                    .iterator();
                            exchange.getIn().setBody(lazy);
                        }
                        return super.process(exchange, callback);
                    }
                };
    }

    /** A mapper that the user has set up is left to spell times its own way. */
    private static @Nullable Predicate<Object> troubles(@Nullable DataFormatDefinition format) {
        if (format instanceof CsvDataFormat) {
            return byte[].class::isInstance;
        }
        return format instanceof JsonDataFormat json
                        && json.getObjectMapper() == null
                        && json.getModuleClassNames() == null
                        && json.getModuleRefs() == null
                        && !"true".equals(json.getAutoDiscoverObjectMapper())
                ? Temporal.class::isInstance
                : null;
    }

    private static Map<String, Object> spelt(Map<String, Object> row, Predicate<Object> asText) {
        row.replaceAll((name, value) -> asText.test(value) ? Values.format(Kind.ZONED, value) : value);
        return row;
    }
}
