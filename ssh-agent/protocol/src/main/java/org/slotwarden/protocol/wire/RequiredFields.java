package org.slotwarden.protocol.wire;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Rejects received records with null in a component that is not {@code @Nullable}, so that bad input fails here, not in a view. */
final class RequiredFields {
    private record Component(String name, Method accessor, boolean required) {}

    private static final ClassValue<List<Component>> COMPONENTS = new ClassValue<>() {
        @Override
        protected List<Component> computeValue(Class<?> type) {
            List<Component> components = new ArrayList<>();
            for (RecordComponent component : type.getRecordComponents()) {
                if (component.getType().isPrimitive()) continue;
                Method accessor = component.getAccessor();
                accessor.setAccessible(true);
                components.add(new Component(
                        component.getName(),
                        accessor,
                        !component.getAnnotatedType().isAnnotationPresent(Nullable.class)));
            }
            return components;
        }
    };

    private RequiredFields() {}

    static <T> T check(@Nullable T value) throws IOException {
        if (value == null) throw new IOException("expected a JSON object");
        try {
            visit(value, "");
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
        return value;
    }

    private static void visit(@Nullable Object value, String name) throws IOException, ReflectiveOperationException {
        if (value == null) throw new IOException("\"" + name + "\" is missing or null");
        if (value instanceof Record) {
            for (Component component : COMPONENTS.get(value.getClass())) {
                Object field = component.accessor().invoke(value);
                if (field != null || component.required()) visit(field, component.name());
            }
        } else if (value instanceof List<?> list) {
            for (Object element : list) visit(element, name);
        } else if (value instanceof Object[] array) {
            for (Object element : array) visit(element, name);
        } else if (value instanceof Map<?, ?> map) {
            for (Object element : map.values()) visit(element, name);
        }
    }
}
