package org.slotwarden.core.sizing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.protocol.model.ClassPeaks;
import org.slotwarden.protocol.model.ClassPeaks.Bin;

class SizingTest {
    private static Bin finished(long requestMiB, long peakMiB, long jobs) {
        return new Bin(requestMiB, peakMiB, false, jobs, jobs * 3600);
    }

    private static ClassPeaks jobs(Bin... bins) {
        return ClassPeaks.of("alice", "fit", List.of(bins));
    }

    private static Advice advise(Bin... bins) {
        return Sizing.advise(List.of(jobs(bins))).get(0);
    }

    @Test
    void tooFewFinishedJobsGiveNoAdvice() {
        assertThat(Sizing.advise(List.of(jobs(finished(4096, 500, 19), new Bin(4096, 4096, true, 50, 50)))))
                .isEmpty();
    }

    @Test
    void rareLargeJobsAreLeftToARetryAndCommonOnesAreNot() {
        Advice rare = advise(finished(8192, 1000, 995), finished(8192, 1900, 5));
        assertThat(rare.requestMiB()).isEqualTo(1000);
        assertThat(rare.retryMiB()).containsExactly(2000L, 4000L, 8064L, 12288L);
        assertThat(rare.retriedJobs()).isEqualTo(5);
        assertThat(rare.savedMiBSeconds()).isEqualTo((1000 * 7192L - 5 * 2000) * 3600);
        assertThat(advise(finished(8192, 1000, 900), finished(8192, 1900, 100)).requestMiB())
                .isEqualTo(1900);
    }

    @Test
    void fewJobsGetHeadroom() {
        assertThat(advise(finished(8192, 1000, 20)).requestMiB()).isBetween(1010L, 1200L);
    }

    @Test
    void aStoppedJobNeededMoreThanItsLimit() {
        Advice advice = advise(finished(2048, 1500, 70), new Bin(2048, 2048, true, 30, 300));
        assertThat(advice.requestMiB()).isGreaterThan(2048);
        assertThat(advice.savedMiBSeconds()).isNegative();
    }

    @Test
    void retriesAlwaysRisePastTheOldRequestAndEveryPeak() {
        Random random = new Random(1);
        for (int i = 0; i < 300; i++) {
            long request = 1L + random.nextInt(1 << random.nextInt(18));
            long peak = 1L + random.nextInt(1 << random.nextInt(18));
            Bin[] bins = {
                new Bin(request, peak, false, 20, random.nextInt(2)),
                new Bin(request, request, random.nextBoolean(), 1 + random.nextInt(99), 9)
            };
            for (Advice advice : Sizing.advise(List.of(jobs(bins))))
                assertThat(advice.retryMiB())
                        .isSorted()
                        .doesNotHaveDuplicates()
                        .allMatch(mib -> mib > advice.requestMiB() && mib >= Math.max(request, peak))
                        .anyMatch(mib -> mib > Math.max(request, peak));
        }
    }

    @Test
    void aJobThatIsKnownToNeedMoreGetsThatAtItsFirstRetry() {
        assertThat(advise(finished(32_768, 400, 995), finished(32_768, 25_000, 5))
                        .retryMiB())
                .first()
                .isEqualTo(25_088L);
    }

    @ParameterizedTest
    @CsvSource({"1024, 1000", "1024, 930", "128, 20"})
    void noAdviceIsGivenThatSavesNothing(long requestMiB, long peakMiB) {
        assertThat(Sizing.advise(List.of(jobs(finished(requestMiB, peakMiB, 500)))))
                .isEmpty();
    }

    @Test
    void underHtcondorsLimitRoomIsLeftForCacheAndAStarvedClassIsNotCut() {
        ClassPeaks fit = jobs(finished(8192, 2000, 500));
        assertThat(Sizing.advise(List.of(fit.withCacheMiB(300L))).get(0).requestMiB())
                .isEqualTo(2300);
        assertThat(Sizing.advise(List.of(fit.withCacheMiB(6000L))).get(0).requestMiB())
                .isEqualTo(2500);
        assertThat(Sizing.advise(List.of(fit.withCacheMiB(6000L).withStarved(true))))
                .isEmpty();
    }

    @Test
    void aRequestThatHasBeenCutIsNotAdvisedOnAgainButAnotherStepsIs() {
        ClassPeaks before = jobs(finished(8192, 2000, 500)).withFirstMillis(0L).withLastMillis(1000L);
        UnaryOperator<ClassPeaks> later = peaks -> peaks.withFirstMillis(990L).withLastMillis(2000L);
        assertThat(Sizing.advise(List.of(before, later.apply(jobs(finished(2048, 2000, 5))))))
                .isEmpty();
        assertThat(Sizing.advise(List.of(before, later.apply(jobs(finished(512, 300, 5))))))
                .hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "map_reads-7, map_reads-1234, map_reads-*",
        "snakejob.bwa.3.sh, snakejob.bwa.41.sh, snakejob.bwa.*.sh",
        "flow.dag+500, flow.dag+517, flow.dag+*",
        "nf-ALIGN_(liver A), nf-ALIGN_(lung), nf-ALIGN_(*)",
        "galaxy_88121.sh, galaxy_88290.sh, galaxy_*.sh",
        "job1, job2, job*",
        "call-9f3a11c0, call-0b77de42, call-*",
        "fit-2024, fit-2024, fit-2024",
        "step_1, step_2, ",
        "bowtie2, bowtie1, ",
        "ttW_mAODv2, ttZ_mAODv2, "
    })
    void namesThatDifferOnlyByANumberAreOneClass(String one, String other, String merged) {
        PeakSums sums = new PeakSums();
        for (String name : List.of(one, other))
            sums.add(ClassPeaks.of("alice", name, List.of(finished(2048, 1000, 30))));
        assertThat(sums.result())
                .extracting(ClassPeaks::name)
                .isEqualTo(merged == null ? List.of(one, other) : List.of(merged));
    }

    @Test
    void soAreRareNamesThatEndInOneButNotOtherRequestsOrCores() {
        PeakSums sums = new PeakSums();
        for (int i = 0; i < 150; i++) sums.add(ClassPeaks.of("alice", "align" + i, List.of(finished(2048, 1000, 1))));
        sums.add(ClassPeaks.of("alice", "align7", List.of(finished(4096, 1000, 1))));
        sums.add(ClassPeaks.of("alice", "align8", List.of(finished(2048, 1000, 1)))
                .withCores(8));
        assertThat(sums.result())
                .extracting(ClassPeaks::name, Sizing::jobs)
                .containsExactly(tuple("align*", 150L), tuple("align7", 1L), tuple("align8", 1L));
    }

    @Test
    void aJobThatFinishedOnARetryStaysInItsClass() {
        PeakSums sums = new PeakSums();
        sums.add(jobs(finished(1024, 400, 30)));
        sums.add(jobs(finished(4096, 3000, 10)), true);
        assertThat(Sizing.advise(sums.result()))
                .singleElement()
                .matches(advice -> advice.jobs() == 40 && advice.requestMiB() >= 3000);
    }

    @Test
    void fullSumsKeepTheLargestClasses() {
        PeakSums sums = new PeakSums(10);
        for (int i = 0; i < 100; i++) {
            sums.add(jobs(finished(2048, 1000, 2)));
            sums.add(ClassPeaks.of("bob" + i, "dag", List.of(finished(2048, 1000, 1))));
        }
        assertThat(sums.result()).hasSizeLessThanOrEqualTo(10).contains(jobs(finished(2048, 1000, 200)));
        assertThat(sums.droppedJobs()).isEqualTo(101 - sums.result().size());
    }
}
