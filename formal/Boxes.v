(** Volumes and integrals, from finitely many boxes and no measure theory.

    [integral_below] is the upper integral of Darboux. The main result here,
    [integral_below_sound], shows that it cannot be met cheaply: boxes that
    reach the height c all over the cube hold a volume of at least c. *)
From Lemmaformer Require Export Sums.

(** * Products *)

Lemma product_ext {A} (f g : A -> R) l :
  (forall x, In x l -> f x = g x) -> product f l = product g l.
Proof.
  induction l as [|a l IH]; simpl; intros termwise.
  - reflexivity.
  - f_equal; auto.
Qed.

Lemma product_map {A B} (f : B -> R) (g : A -> B) l :
  product f (map g l) = product (fun x => f (g x)) l.
Proof. induction l; simpl; congruence. Qed.

Lemma product_one {A} (f : A -> R) l :
  (forall x, In x l -> f x = 1) -> product f l = 1.
Proof.
  induction l as [|a l IH]; simpl; intros ones.
  - reflexivity.
  - rewrite ones, IH by auto.
    ring.
Qed.

Lemma product_nonneg {A} (f : A -> R) l :
  (forall x, 0 <= f x) -> 0 <= product f l.
Proof.
  intros nonneg.
  induction l as [|a l IH]; simpl.
  - lra.
  - now apply Rmult_le_pos.
Qed.

Lemma product_monotone {A} (f g : A -> R) l :
  (forall x, 0 <= f x) -> (forall x, In x l -> f x <= g x) ->
    product f l <= product g l.
Proof.
  intros nonneg.
  induction l as [|a l IH]; intros below; [apply Rle_refl|].
  apply Rmult_le_compat; auto with datatypes.
  now apply product_nonneg.
Qed.

(** * The entries of a matrix *)

Lemma in_entries d L j i : In (j, i) (entries d L) <-> (j < L /\ i < d)%nat.
Proof.
  unfold entries.
  now rewrite in_prod_iff, !in_range.
Qed.

(** Column after column, the numbers j d + i run through 0, ..., d L - 1. *)
Lemma entries_in_order d L :
  map (fun '(j, i) => j * d + i)%nat (entries d L) = seq 0 (d * L).
Proof.
  assert (column : forall j n,
    map (fun i => j * d + i)%nat (seq 0 n) = seq (j * d) n).
  { induction n as [|n IH]; [reflexivity|].
    now rewrite !seq_S, map_app, IH. }
  (* For the induction, let the columns start from any j. *)
  unfold entries.
  change (seq 0 (d * L)) with (seq (0 * d) (d * L)).
  generalize 0%nat at 1 3.
  induction L as [|L IH]; intros j.
  - now rewrite Nat.mul_0_r.
  - cbn [seq list_prod].
    rewrite map_app, map_map, column, IH.
    replace (d * S L)%nat with (d + d * L)%nat by lia.
    rewrite seq_app.
    do 2 f_equal.
    lia.
Qed.

Lemma entries_length d L : length (entries d L) = (d * L)%nat.
Proof.
  unfold entries.
  rewrite prod_length, !seq_length.
  lia.
Qed.

Lemma entries_NoDup d L : NoDup (entries d L).
Proof.
  apply (NoDup_map_inv (fun '(j, i) => j * d + i)%nat).
  rewrite entries_in_order.
  apply seq_NoDup.
Qed.

(** A table with one entry changed. *)
Definition with_entry {A} (j i : nat) (a : A) (X : nat -> nat -> A) :=
  fun j' i' => if ((j' =? j) && (i' =? i))%nat%bool then a else X j' i'.

Lemma with_entry_same {A} j i (a : A) X : with_entry j i a X j i = a.
Proof.
  unfold with_entry.
  now rewrite !Nat.eqb_refl.
Qed.

Lemma with_entry_other {A} j i (a : A) X j' i' :
  (j', i') <> (j, i) -> with_entry j i a X j' i' = X j' i'.
Proof.
  unfold with_entry.
  destruct (Nat.eqb_spec j' j), (Nat.eqb_spec i' i); simpl; congruence.
Qed.

(** * Boxes *)

(** No side of the box is negative. *)
Definition proper_box (B : Box) : Prop := forall j i, low B j i <= high B j i.

(** The set A has volume below b: finitely many boxes cover it, and their
    volumes add up to less than b. *)
Definition volume_below (d L : nat) (A : sequence -> Prop) (b : R) : Prop :=
  exists boxes,
    (forall B, In B boxes -> proper_box B) /\
    (forall X, A X -> exists B, In B boxes /\ indicator d L B X = 1) /\
    sum (volume d L) boxes < b.

(** The set A has volume exactly v: its volume is below the numbers that
    exceed v, and below no others. *)
Definition has_volume (d L : nat) (A : sequence -> Prop) (v : R) : Prop :=
  forall b, volume_below d L A b <-> v < b.

Lemma between_nonneg a b x : 0 <= between a b x.
Proof.
  unfold between.
  repeat destruct Rle_dec; lra.
Qed.

Lemma between_in a b x : a <= x <= b -> between a b x = 1.
Proof.
  unfold between.
  repeat destruct Rle_dec; lra.
Qed.

Lemma indicator_nonneg d L B X : 0 <= indicator d L B X.
Proof.
  apply product_nonneg.
  intros [j i].
  apply between_nonneg.
Qed.

(** The unit cube, as a box of height c. *)
Definition whole (c : R) : Box :=
  {| low _ _ := 0; high _ _ := 1; height := c |}.

Lemma whole_indicator d L c X : cube d L X -> indicator d L (whole c) X = 1.
Proof.
  intros HX.
  apply product_one.
  intros [j i] [Hj Hi]%in_entries.
  now apply between_in, HX.
Qed.

Lemma whole_volume d L c : volume d L (whole c) = 1.
Proof.
  apply product_one.
  intros [j i] _.
  simpl.
  ring.
Qed.

(** * Upper bounds on integrals *)

Lemma integral_weaken d L F b b' :
  b <= b' -> integral_below d L F b -> integral_below d L F b'.
Proof.
  intros larger (boxes & proper & above & total).
  exists boxes.
  repeat (split; [assumption|]).
  lra.
Qed.

(** An integral over the cube is at most the largest value of the integrand. *)
Lemma integral_of_bounded d L F c b :
  0 <= c < b -> (forall X, cube d L X -> F X <= c) -> integral_below d L F b.
Proof.
  intros Hc bounded.
  exists [whole c].
  cbn [sum].
  split; [|split].
  - intros B [<-|[]].
    simpl.
    split; intros; lra.
  - intros X HX.
    rewrite whole_indicator by exact HX.
    specialize (bounded X HX).
    simpl.
    lra.
  - rewrite whole_volume.
    simpl.
    lra.
Qed.

(** If the integrand may rise by c on a set A, then the integral rises by at
    most c times the volume of A. *)
Lemma integral_with_exception d L F G A b c v :
  0 < c -> integral_below d L F b -> volume_below d L A v ->
  (forall X, cube d L X -> G X <= F X \/ A X /\ G X <= F X + c) ->
  integral_below d L G (b + c * v).
Proof.
  intros Hc (pile & proper & above & total) (cover & proper' & covers & total').
  intros cases.
  (* Give the boxes that cover A the height c, and add them to the pile. *)
  set (raise B := {| low := low B; high := high B; height := c |}).
  exists (pile ++ map raise cover).
  split; [|split].
  - intros B [old|(B' & <- & new)%in_map_iff]%in_app_or; [auto|].
    split; [simpl; lra|exact (proper' B' new)].
  - intros X HX.
    specialize (above X HX).
    rewrite sum_app, sum_map.
    cbn [raise height].
    rewrite sum_scal.
    change (sum _ cover) with (sum (fun B => indicator d L B X) cover).
    set (count := sum _ cover).
    destruct (cases X HX) as [usual|[(B & member & inside)%covers raised]].
    + assert (0 <= count); [|nra].
      apply sum_nonneg.
      auto using indicator_nonneg.
    + assert (1 <= count); [|nra].
      rewrite <- inside.
      apply (sum_term (fun B => indicator d L B X));
        auto using indicator_nonneg.
  - rewrite sum_app, sum_map.
    cbn [raise height].
    rewrite sum_scal.
    change (sum _ cover) with (sum (volume d L) cover).
    nra.
Qed.

(** * The definition is sound *)

(** The length of the part of the interval from a to b that lies between lo
    and hi. *)
Definition overlap (lo hi a b : R) : R :=
  Rmax lo (Rmin b hi) - Rmax lo (Rmin a hi).

(** On a line: intervals with weights [w] that reach c everywhere between a and
    b have a weighted length of at least c (b - a) there. *)
Lemma cover_interval {A} (lo hi w : A -> R) l :
  (forall B, In B l -> lo B <= hi B) ->
  forall a b c, a <= b ->
  (forall x, a < x < b ->
     c <= sum (fun B => w B * between (lo B) (hi B) x) l) ->
  c * (b - a) <= sum (fun B => w B * overlap (lo B) (hi B) a b) l.
Proof.
  induction l as [|B l IH]; simpl; intros proper a b c Hab reach.
  - (* With no intervals, c ≤ 0 unless a = b. *)
    destruct Hab as [less| ->]; [|lra].
    specialize (reach ((a + b) / 2)).
    nra.
  - specialize (IH (fun B member => proper B (or_intror member))).
    specialize (proper B (or_introl eq_refl)).
    (* The first interval covers the part from p to q. *)
    assert (exists p q, a <= p <= q /\ q <= b /\
      overlap (lo B) (hi B) a b = q - p /\
      (p = a \/ p <= lo B) /\ (q = b \/ hi B <= q) /\
      (p = q \/ lo B <= p /\ q <= hi B))
      as (p & q & Hp & Hq & -> & before & after & within).
    { exists (Rmax a (Rmin (lo B) b)), (Rmax a (Rmin (hi B) b)).
      unfold overlap, Rmin.
      repeat (destruct Rle_dec; try (exfalso; lra));
        unfold Rmax; repeat (destruct Rle_dec; try (exfalso; lra)); lra. }
    (* The others reach c before p and after q, and c - w B in between. *)
    set (rest s t := sum (fun B => w B * overlap (lo B) (hi B) s t) l).
    assert (pieces : c * (p - a) <= rest a p /\
                     (c - w B) * (q - p) <= rest p q /\
                     c * (b - q) <= rest q b).
    { repeat split; (apply IH; [lra|]); intros x Hx; specialize (reach x);
        unfold between at 1 in reach; repeat destruct Rle_dec; lra. }
    assert (additive : rest a b = rest a p + rest p q + rest q b).
    { unfold rest.
      rewrite <- !sum_plus.
      apply sum_ext.
      intros.
      unfold overlap.
      ring. }
    fold (rest a b).
    clear - pieces additive.
    lra.
Qed.

(** The indicator and the volume of a box, along the axes [es] only. *)
Definition indicator_on (es : list (nat * nat)) (B : Box) (X : sequence) : R :=
  product (fun '(j, i) => between (low B j i) (high B j i) (X j i)) es.
Definition volume_on (es : list (nat * nat)) (B : Box) : R :=
  product (fun '(j, i) => high B j i - low B j i) es.

(** In the cube: integrate along one axis after another. The weights may have
    either sign, and only the part of each box that lies in the cube counts. *)
Lemma cover_with_signs d L boxes c es : NoDup es ->
  (forall B, In B boxes -> proper_box B) -> forall w,
  (forall X, cube d L X -> c <= sum (fun B => w B * indicator_on es B X)
    boxes) ->
  c <= sum (fun B => w B *
    product (fun '(j, i) => overlap (low B j i) (high B j i) 0 1) es) boxes.
Proof.
  intros distinct proper.
  induction distinct as [|[j i] es fresh _ IH]; intros w reach.
  { apply (reach (fun _ _ => 0)).
    intros j i _ _.
    lra. }
  set (rest B := product (fun '(j, i) => overlap (low B j i) (high B j i) 0 1)
    es).
  (* Integrate over entry (j, i). *)
  replace c with (c * (1 - 0)) by ring.
  rewrite (sum_ext _ (fun B => w B * rest B * overlap (low B j i) (high B j i)
    0 1))
    by (intros; unfold rest; simpl; ring).
  apply (cover_interval (fun B => low B j i) (fun B => high B j i) (fun B =>
    w B * rest B));
    [intros B member; now apply proper|lra|].
  (* Hold it at x, and integrate along the other axes. *)
  intros x Hx.
  rewrite (sum_ext _ (fun B =>
    w B * between (low B j i) (high B j i) x * rest B))
    by (intros; ring).
  apply IH.
  intros X HX.
  eapply Rle_trans; [apply (reach (with_entry j i x X))|].
  - intros j' i' Hj Hi.
    unfold with_entry.
    destruct andb; [lra|auto].
  - right.
    apply sum_ext.
    intros B _.
    simpl.
    rewrite with_entry_same, Rmult_assoc.
    do 2 f_equal.
    apply product_ext.
    intros [j' i'] member.
    now rewrite with_entry_other by congruence.
Qed.

(** If no weight is negative, whole boxes hold at least as much. *)
Lemma cover_cube d L boxes c es :
  NoDup es -> (forall B, In B boxes -> proper_box B) ->
  forall w, (forall B, In B boxes -> 0 <= w B) ->
  (forall X, cube d L X ->
     c <= sum (fun B => w B * indicator_on es B X) boxes) ->
  c <= sum (fun B => w B * volume_on es B) boxes.
Proof.
  intros distinct proper w nonneg reach.
  eapply Rle_trans;
    [now apply (cover_with_signs d L boxes c es distinct proper w)|].
  apply sum_le.
  intros B member.
  apply Rmult_le_compat_l; [auto|].
  (* The part of a side that lies in the unit interval is at most the side. *)
  apply product_monotone.
  - intros [j i].
    unfold overlap, Rmax, Rmin.
    repeat destruct Rle_dec; lra.
  - intros [j i] _.
    apply Rplus_le_compat; [|apply Ropp_le_contravar, Rmax_l].
    apply Rmax_lub; [now apply proper|apply Rmin_r].
Qed.

(** If F is at least c on the cube, its integral is below no number up to c. *)
Theorem integral_below_sound d L F c b :
  (forall X, cube d L X -> c <= F X) -> integral_below d L F b -> c < b.
Proof.
  intros at_least (boxes & proper & above & total).
  eapply Rle_lt_trans; [|exact total].
  apply (cover_cube d L boxes c (entries d L) (entries_NoDup d L)).
  - intros B member.
    exact (proj2 (proper B member)).
  - intros B member.
    exact (proj1 (proper B member)).
  - intros X HX.
    apply Rle_trans with (F X); [auto|now apply above].
Qed.

(** Two sets that fill the cube have a volume of at least 1 between them. *)
Corollary volumes_fill_cube d L A A' v v' :
  (forall X, cube d L X -> A X \/ A' X) ->
  volume_below d L A v -> volume_below d L A' v' -> 1 <= v + v'.
Proof.
  intros fill (cover & proper & covers & total).
  intros (cover' & proper' & covers' & total').
  assert (1 <= sum (fun B => 1 * volume d L B) (cover ++ cover')) as both.
  { apply (cover_cube d L _ 1 (entries d L) (entries_NoDup d L)).
    - intros B [member|member]%in_app_or; auto.
    - intros.
      lra.
    - intros X HX.
      rewrite sum_scal, Rmult_1_l.
      assert (exists B, In B (cover ++ cover') /\ indicator d L B X = 1)
        as (B & member & <-).
      { destruct (fill X HX) as [(B & ? & ?)%covers|(B & ? & ?)%covers'];
          eauto using in_or_app. }
      apply (sum_term (fun B => indicator d L B X));
        auto using indicator_nonneg. }
  rewrite sum_scal, sum_app in both.
  lra.
Qed.

(** * Building a cover, one axis at a time *)

(** Every entry of X that is listed in [es] has the property P. *)
Definition all_on (es : list (nat * nat)) (P : R -> Prop) (X : sequence) :=
  forall j i, In (j, i) es -> P (X j i).

Lemma all_on_cons j i es P X :
  all_on ((j, i) :: es) P X <-> P (X j i) /\ all_on es P X.
Proof.
  unfold all_on.
  simpl.
  split; [auto|].
  intros [first others] j' i' [[= <- <-]|member]; auto.
Qed.

(** Along the axes [es], boxes of total volume v cover the set A. *)
Definition covered (es : list (nat * nat)) (A : sequence -> Prop) (v : R) :=
  exists boxes,
    (forall B, In B boxes -> proper_box B) /\
    (forall X, A X -> exists B, In B boxes /\ indicator_on es B X = 1) /\
    sum (volume_on es) boxes = v.

Lemma covered_volume d L A v b :
  covered (entries d L) A v -> v < b -> volume_below d L A b.
Proof.
  intros (boxes & proper & covers & <-) less.
  now exists boxes.
Qed.

Lemma covered_subset es (A A' : sequence -> Prop) v v' :
  covered es A v -> (forall X, A' X -> A X) -> v = v' -> covered es A' v'.
Proof.
  intros (boxes & proper & covers & total) subset <-.
  exists boxes.
  auto.
Qed.

Lemma covered_empty es (A : sequence -> Prop) :
  (forall X, ~ A X) -> covered es A 0.
Proof.
  intros empty.
  exists [].
  repeat split; [easy|].
  now intros X ?%empty.
Qed.

Lemma covered_no_axes A : covered [] A 1.
Proof.
  exists [whole 0].
  repeat split.
  - intros B [<-|[]] j i.
    simpl.
    lra.
  - exists (whole 0).
    simpl.
    auto.
  - simpl.
    ring.
Qed.

Lemma covered_union es A A' v v' :
  covered es A v -> covered es A' v' ->
  covered es (fun X => A X \/ A' X) (v + v').
Proof.
  intros (cover & proper & covers & <-) (cover' & proper' & covers' & <-).
  exists (cover ++ cover').
  repeat split.
  - intros B [member|member]%in_app_or; auto.
  - intros X [(B & ? & ?)%covers|(B & ? & ?)%covers']; eauto using in_or_app.
  - apply sum_app.
Qed.

(** Give each box a side from a to b along a new axis. *)
Lemma covered_side j i es a b A v :
  ~ In (j, i) es -> a <= b -> covered es A v ->
  covered ((j, i) :: es) (fun X => a <= X j i <= b /\ A X) ((b - a) * v).
Proof.
  intros fresh Hab (boxes & proper & covers & <-).
  set (extend B := {| low := with_entry j i a (low B);
                      high := with_entry j i b (high B); height := 0 |}).
  exists (map extend boxes).
  repeat split.
  - intros ? (B & <- & member)%in_map_iff j' i'.
    simpl.
    unfold with_entry.
    destruct andb; [exact Hab|now apply proper].
  - intros X [side (B & member & inside)%covers].
    exists (extend B).
    split; [now apply in_map|].
    simpl.
    rewrite !with_entry_same, between_in, Rmult_1_l, <- inside by exact side.
    apply product_ext.
    intros [j' i'] old.
    simpl.
    now rewrite !with_entry_other by congruence.
  - rewrite sum_map, <- sum_scal.
    apply sum_ext.
    intros B _.
    simpl.
    rewrite !with_entry_same.
    f_equal.
    apply product_ext.
    intros [j' i'] old.
    simpl.
    now rewrite !with_entry_other by congruence.
Qed.

Lemma covered_cube es :
  NoDup es -> covered es (all_on es (fun t => 0 <= t <= 1)) 1.
Proof.
  induction 1 as [|[j i] es fresh _ IH]; [apply covered_no_axes|].
  eapply covered_subset; [apply (covered_side j i es 0 1); eauto; lra| |ring].
  intros X.
  apply all_on_cons.
Qed.
