package org.slotwarden.app.view.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javafx.scene.Scene;
import javafx.scene.control.skin.VirtualFlow;
import javafx.stage.Stage;
import org.junit.jupiter.api.Test;
import org.slotwarden.app.view.Ui;
import org.testfx.api.FxToolkit;

class LiveTreeTest {
    private static List<Branch<String>> rows(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(i -> Branch.leaf("key" + i, "row" + i))
                .toList();
    }

    private static void shown(Consumer<LiveTree<String>> steps) throws Exception {
        FxToolkit.registerPrimaryStage();
        Ui.run(() -> {
            LiveTree<String> tree = new LiveTree<>(
                    "t",
                    "Test",
                    List.of(Column.text("Name", 100, row -> row)),
                    row -> LiveTree.Weight.NORMAL,
                    new LiveTree.Listener<>() {});
            Stage stage = new Stage();
            stage.setScene(new Scene(tree.view(), 300, 300));
            stage.show();
            try {
                steps.accept(tree);
            } finally {
                stage.hide();
            }
        });
    }

    private static Object top(LiveTree<String> tree) {
        tree.view().layout();
        return ((VirtualFlow<?>) tree.view().lookup(".virtual-flow"))
                .getFirstVisibleCell()
                .getItem();
    }

    @Test
    void rowsThatComeAndGoAboveMoveNeitherTheViewNorTheSelection() throws Exception {
        shown(tree -> {
            tree.show(rows(100, 300), true);
            tree.view().layout();
            tree.select("key203");
            assertThat(top(tree)).isEqualTo("key200");
            tree.show(rows(60, 300), false);
            assertThat(top(tree)).isEqualTo("key200");
            tree.show(rows(150, 300), false);
            assertThat(top(tree)).isEqualTo("key200");
            assertThat(tree.selection()).containsExactly("row203");
        });
    }

    @Test
    void aSelectedRowThatGoesDoesNotPassTheSelectionOn() throws Exception {
        shown(tree -> {
            tree.show(rows(0, 5), true);
            tree.select("key0");
            tree.show(rows(1, 5), false);
            assertThat(tree.selection()).isEmpty();
        });
    }
}
