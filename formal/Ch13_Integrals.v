(** Chapter 13: the two integrals that the lower bound needs.

    An integral over the cube is the sum of the integrals over the small cubes.
    And the square of a pyramid has the mean 2/((d₀ + 1)(d₀ + 2)). Both are
    proved for piles of boxes, and so need no continuity. *)
From Lemmaformer Require Export Ch13_Bumps.

(** * Sums and multiples *)

Section Rules.
Variables d L : nat.

Lemma below_smaller F G b : integral_below d L G b ->
  (forall X, cube d L X -> F X <= G X) -> integral_below d L F b.
Proof.
  intros (boxes & proper & above & total) smaller.
  exists boxes.
  split; [exact proper|].
  split; [|exact total].
  eauto using Rle_trans.
Qed.

Lemma below_plus F G a b : integral_below d L F a -> integral_below d L G b ->
  integral_below d L (fun X => F X + G X) (a + b).
Proof.
  intros (boxes & proper & above & total) (boxes' & proper' & above' & total').
  exists (boxes ++ boxes').
  split; [|split].
  - intros B [member|member]%in_app_or; auto.
  - intros X HX.
    rewrite sum_app.
    apply Rplus_le_compat; auto.
  - rewrite sum_app.
    lra.
Qed.

Lemma below_scal F b c : 0 < c -> integral_below d L F b ->
  integral_below d L (fun X => c * F X) (c * b).
Proof.
  intros Hc (boxes & proper & above & total).
  exists (map (fun B => Build_Box (low B) (high B) (c * height B)) boxes).
  split; [|split].
  - intros ? (B & <- & [Hh sides]%proper)%in_map_iff.
    cbn.
    split; [nra|exact sides].
  - intros X HX%above%(Rmult_le_compat_l c); [|lra].
    rewrite sum_map.
    rewrite <- sum_scal in HX.
    apply (Rle_trans _ _ _ HX), sum_le.
    intros B _.
    right.
    symmetry.
    apply Rmult_assoc.
  - apply (Rmult_lt_compat_l c _ _ Hc) in total.
    rewrite <- sum_scal in total.
    rewrite sum_map.
    eapply Rle_lt_trans; [|exact total].
    apply sum_le.
    intros B _.
    right.
    apply Rmult_assoc.
Qed.

(** The mean over the patterns. *)
Lemma below_signs n b : forall F, (forall s, integral_below d L (F s) b) ->
  integral_below d L (fun X => signs n (fun s => F s X)) b.
Proof.
  induction n as [|n IH]; intros F each; [apply each|].
  replace b with (/ 2 * (b + b)) by lra.
  eapply below_smaller.
  - apply below_scal; [lra|].
    apply below_plus.
    + now apply (IH (fun s => F (push true s))).
    + now apply (IH (fun s => F (push false s))).
  - intros X _.
    right.
    apply Rmult_comm.
Qed.

(** * Products over the entries *)

Lemma product_scal {A} c (f : A -> R) l :
  product (fun x => c * f x) l = c ^ length l * product f l.
Proof. induction l as [|a l IH]; simpl; rewrite ?IH; ring. Qed.

Lemma Sum_by_last_digit M N f : (1 <= M)%nat ->
  Sum (M * N) (fun a => f (a mod M) (a / M)%nat) = Sum N (fun q =>
    Sum M (fun r => f r q)).
Proof.
  intros HM.
  induction N as [|N IH]; [now rewrite Nat.mul_0_r|].
  rewrite Nat.mul_succ_r, Sum_add, Sum_S, IH.
  f_equal.
  apply Sum_ext.
  intros r Hr.
  f_equal; symmetry; [now apply Nat.mod_unique with N|now apply Nat.div_unique
    with r].
Qed.

(** A sum over the small cubes of a product over the axes. *)
Lemma sum_over_cubes M (h : nat -> nat -> nat -> R) : (1 <= M)%nat ->
  Sum (M ^ (d * L)) (fun a =>
    product (fun '(j, i) => h j i (base_digit M a (j * d + i))) (entries d L)) =
  product (fun '(j, i) => Sum M (h j i)) (entries d L).
Proof.
  intros HM.
  enough (general : forall es from,
    map (fun '(j, i) => j * d + i)%nat es = seq from (length es) ->
    Sum (M ^ length es) (fun a =>
      product (fun '(j, i) => h j i (base_digit M a (j * d + i - from))) es) =
    product (fun '(j, i) => Sum M (h j i)) es).
  { rewrite <- (general _ O); rewrite entries_length; [|apply entries_in_order].
    apply Sum_ext.
    intros a _.
    apply product_ext.
    intros [j i] _.
    now rewrite Nat.sub_0_r. }
  induction es as [|[j i] es IH]; intros from order; [cbn; ring|].
  injection order as first order.
  transitivity (Sum M (h j i) * product (fun '(j, i) => Sum M (h j i)) es);
    [|reflexivity].
  rewrite <- (IH (S from) order).
  unfold Sum at 3.
  rewrite <- sum_scal.
  set (rest q :=
    product (fun '(j, i) => h j i (base_digit M q (j * d + i - S from))) es).
  transitivity (Sum (M * M ^ length es) (fun a =>
    rest (a / M)%nat * h j i (a mod M))).
  - apply Sum_ext.
    intros a _.
    rewrite Rmult_comm.
    cbn [product fold_right].
    rewrite first, Nat.sub_diag.
    f_equal.
    apply product_ext.
    intros [l r] member%(in_map (fun '(j, i) => j * d + i)%nat).
    rewrite order, in_seq in member.
    now replace (l * d + r - from)%nat with (S (l * d + r - S from)) by lia.
  - rewrite (Sum_by_last_digit M _ (fun r q => rest q * h j i r) HM).
    apply Sum_ext.
    intros q _.
    unfold Sum.
    rewrite sum_scal.
    apply Rmult_comm.
Qed.

(** * Cutting the cube into small cubes *)

(** The point of the interval from 0 to c that is nearest to t. *)
Definition clamped (c t : R) : R := Rmax 0 (Rmin c t).

Ltac clamps := unfold clamped, Rmin; repeat destruct (Rle_dec _ _);
  unfold Rmax; repeat destruct Rle_dec; lra.

Lemma clamped_steps M t : Sum M (fun k => clamped 1 (t - INR k)) =
  clamped (INR M) t.
Proof.
  induction M as [|M IH]; [cbn; clamps|].
  rewrite Sum_S, IH, S_INR.
  pose proof (pos_INR M).
  clear IH.
  clamps.
Qed.

(** The offset that a point V of the unit cube stands for. *)
Definition offset_of (M : nat) (V : sequence) : sequence :=
  fun j i => / INR M * (V j i - 1 / 2).

Lemma base_digit_range M p : (1 <= M)%nat -> forall a,
  (base_digit M a p < M)%nat.
Proof.
  intros HM.
  induction p; intros a; cbn; [apply Nat.mod_upper_bound; lia|auto].
Qed.

Lemma offset_position M a V j i : (1 <= M)%nat ->
  INR M * at_offset d M a (offset_of M V) j i = INR (base_digit M a (j * d + i))
    + V j i.
Proof.
  intros HM%(le_INR 1).
  unfold at_offset, cube_centre, offset_of.
  cbn in HM.
  field.
  lra.
Qed.

Lemma offset_in_cube M a V : (1 <= M)%nat -> cube d L V ->
  cube d L (at_offset d M a (offset_of M V)).
Proof.
  intros HM HV j i Hj Hi.
  pose proof (offset_position M a V j i HM).
  pose proof (le_INR _ _ (base_digit_range M (j * d + i) HM a)) as digit.
  rewrite S_INR in digit.
  pose proof (pos_INR (base_digit M a (j * d + i))).
  specialize (HV j i Hj Hi).
  nra.
Qed.

(** Each box is cut along the faces of the small cubes, and each piece is
    magnified M times. *)
Lemma below_by_cubes M F b : (1 <= M)%nat -> integral_below d L F b ->
  integral_below d L
    (fun V => Sum (M ^ (d * L)) (fun a => F (at_offset d M a (offset_of M V))))
    (INR M ^ (d * L) * b).
Proof.
  intros HM (boxes & proper & above & total).
  set (n := (M ^ (d * L))%nat).
  assert (M1 : 1 <= INR M) by now apply (le_INR 1).
  pose (edge (C : sequence) j i k := clamped 1 (INR M * C j i - INR k)).
  pose (piece B a := {|
    low j i := edge (low B) j i (base_digit M a (j * d + i));
    high j i := edge (high B) j i (base_digit M a (j * d + i));
    height := height B |}).
  assert (wider : forall B j i, In B boxes ->
    INR M * low B j i <= INR M * high B j i).
  { intros B j i [_ sides]%proper.
    apply Rmult_le_compat_l; [lra|apply sides]. }
  assert (ordered : forall B j i k, In B boxes ->
    edge (low B) j i k <= edge (high B) j i k).
  { intros B j i k sides%(wider B j i).
    unfold edge.
    clear - sides.
    clamps. }
  exists (flat_map (fun B => map (piece B) (seq 0 n)) boxes).
  split; [|split].
  - intros ? (B & member & (a & <- & _)%in_map_iff)%in_flat_map.
    split; [now apply (proper B)|].
    intros j i.
    now apply ordered.
  - intros V HV.
    rewrite sum_flat_map.
    apply Rle_trans with (Sum n (fun a =>
      sum (fun B => height B * indicator d L (piece B a) V) boxes)).
    + apply Sum_le.
      intros a _.
      apply (Rle_trans _ _ _ (above _ (offset_in_cube M a V HM HV))), sum_le.
      intros B member.
      apply Rmult_le_compat_l; [now apply proper|].
      apply product_monotone; [intros []; apply between_nonneg|].
      intros [j i] [Hj Hi]%in_entries.
      specialize (HV j i Hj Hi).
      unfold between at 1.
      destruct Rle_dec as [lo%(Rmult_le_compat_l (INR M))|];
        [|lra|apply between_nonneg].
      destruct Rle_dec as [hi%(Rmult_le_compat_l (INR M))|];
        [|lra|apply between_nonneg].
      rewrite offset_position in lo, hi by exact HM.
      rewrite between_in; [lra|].
      cbn [piece low high].
      unfold edge.
      clear - lo hi HV.
      clamps.
    + right.
      clear.
      induction boxes as [|B boxes IH]; cbn [sum].
      * now apply sum_zero.
      * rewrite <- IH, sum_map.
        apply sum_plus.
  - eapply Rle_lt_trans; [|apply Rmult_lt_compat_l, total; apply pow_lt; lra].
    rewrite sum_flat_map, <- sum_scal.
    apply sum_le.
    intros B member.
    rewrite sum_map.
    cbn [piece height].
    rewrite sum_scal.
    rewrite <- Rmult_assoc, (Rmult_comm (_ ^ _)), Rmult_assoc.
    apply Rmult_le_compat_l; [now apply proper|].
    eapply Rle_trans; [right; apply (sum_over_cubes M
      (fun j i k => edge (high B) j i k - edge (low B) j i k) HM)|].
    unfold volume.
    rewrite <- entries_length, <- product_scal.
    apply product_monotone; intros [j i].
    + apply sum_nonneg.
      intros k _.
      specialize (ordered B j i k member).
      lra.
    + intros _.
      specialize (wider B j i member).
      rewrite (Sum_ext _ _ (fun k =>
        edge (high B) j i k + - 1 * edge (low B) j i k))
        by (intros; ring).
      unfold Sum.
      rewrite sum_plus, sum_scal.
      change (sum ?f (seq 0 M)) with (Sum M f).
      unfold edge.
      rewrite !clamped_steps.
      clear - wider M1.
      clamps.
Qed.

(** * A pile above another holds at least as much *)

Lemma pile_under F b under :
  (forall B, In B under -> 0 <= height B /\
     forall j i, 0 <= low B j i <= high B j i /\ high B j i <= 1) ->
  (forall X, cube d L X -> sum (fun B => height B * indicator d L B X) under <=
    F X) ->
  integral_below d L F b -> sum (fun B => height B * volume d L B) under < b.
Proof.
  intros inside below (boxes & proper & above & total).
  pose (dug B := Build_Box (low B) (high B) (- 1 * height B)).
  pose (part B := product (fun '(j, i) => overlap (low B j i) (high B j i) 0 1)
    (entries d L)).
  assert (negated : forall f : Box -> R, (forall B, f (dug B) = f B) ->
    sum (fun B => height B * f B) (map dug under) = - 1 * sum (fun B =>
      height B * f B) under).
  { intros f same.
    rewrite sum_map, <- sum_scal.
    apply sum_ext.
    intros B _.
    rewrite same.
    apply Rmult_assoc. }
  assert (difference :
    0 <= sum (fun B => height B * part B) (boxes ++ map dug under)).
  { apply (cover_with_signs d L); [apply entries_NoDup| |].
    - intros B [old|(B' & <- & new)%in_map_iff]%in_app_or j i;
        [now apply proper|now apply (inside B')].
    - intros X HX.
      change (indicator_on (entries d L)) with (indicator d L).
      rewrite sum_app, (negated (fun B => indicator d L B X)) by reflexivity.
      specialize (above X HX).
      specialize (below X HX).
      lra. }
  rewrite sum_app, negated in difference by reflexivity.
  rewrite (sum_ext _ (fun B => height B * volume d L B) under) in difference.
  - enough (sum (fun B => height B * part B) boxes <=
            sum (fun B => height B * volume d L B) boxes) by lra.
    apply sum_le.
    intros B [positive sides]%proper.
    clear - positive sides.
    apply Rmult_le_compat_l, product_monotone; [exact positive|..];
      intros [j i]; specialize (sides j i); unfold overlap; intros; clamps.
  - intros B [_ sides]%inside.
    f_equal.
    apply product_ext.
    intros [j i] _.
    specialize (sides j i).
    unfold overlap.
    clear - sides.
    clamps.
Qed.

(** * Cubes about a centre *)

(** The box with centre C, side r and height h. *)
Definition box_around (C : sequence) (r h : R) : Box :=
  {| low j i := C j i - r / 2; high j i := C j i + r / 2; height := h |}.

Lemma volume_around C r h : volume d L (box_around C r h) = r ^ (d * L).
Proof.
  unfold volume.
  rewrite <- entries_length.
  induction (entries d L) as [|[j i] es IH]; [reflexivity|].
  cbn [length pow].
  rewrite <- IH.
  simpl.
  lra.
Qed.

Lemma indicator_around C r h X : 0 <= r ->
  indicator d L (box_around C r h) X =
  if Rle_dec (2 * largest_entry d L (fun j i => X j i - C j i)) r then 1 else 0.
Proof.
  intros Hr.
  unfold indicator, largest_entry.
  induction (entries d L) as [|[j i] es IH]; cbn [product fold_right].
  - destruct Rle_dec; lra.
  - unfold product in IH.
    rewrite IH.
    clear IH.
    cbn [box_around low high].
    set (others := fold_right _ 0 es).
    unfold between, Rmax.
    destruct (Rle_dec (Rabs _) others); repeat destruct Rle_dec; abs.
Qed.
End Rules.

(** * The pyramid, slice by slice

    The graph of (1 − ρ)² is cut into N slices. Slice l lies between the
    radii l/N and (l + 1)/N, and is as thick as the graph falls there. *)

(** The book's integral, 2/((d₀ + 1)(d₀ + 2)). *)
Definition pyramid_mean (D : nat) : R := 2 / ((INR D + 1) * (INR D + 2)).

Section Slices.
Variables (D N : nat).
Hypothesis HN : (1 <= N)%nat.
Definition slice_radius (l : nat) : R := INR l / INR N.
Definition thickness (l : nat) : R :=
  (1 - slice_radius l) ^ 2 - (1 - slice_radius (S l)) ^ 2.

Lemma slice_ends : slice_radius 0 = 0 /\ slice_radius N = 1.
Proof.
  apply (le_INR 1) in HN.
  unfold slice_radius.
  cbn in *.
  split; field; lra.
  Qed.

Lemma slice_range l : (l < N)%nat ->
  0 <= slice_radius l < slice_radius (S l) /\ slice_radius (S l) <= 1 /\
  0 <= thickness l <= 2 / INR N.
Proof.
  intros Hl%le_INR.
  apply (le_INR 1) in HN.
  change (INR 1) with 1 in HN.
  unfold thickness, slice_radius, Rdiv.
  rewrite S_INR in *.
  pose proof (pos_INR l).
  assert (one : INR N * / INR N = 1) by (field; lra).
  assert (0 < / INR N) by nra.
  assert (0 <= INR l * / INR N) by nra.
  assert ((INR l + 1) * / INR N <= 1) by nra.
  clear one Hl HN.
  nra.
Qed.

Lemma Sum_telescopes n (u : nat -> R) :
  Sum n (fun l => u (S l) - u l) = u n - u O.
Proof. induction n as [|n IH]; [cbn|rewrite Sum_S, IH]; ring. Qed.

(** The slices, cut off at their inner and at their outer radii, lie under and
    over the graph. *)
Lemma slices_enclose rho : 0 <= rho ->
  Sum N (fun l => thickness l * if Rle_dec rho (slice_radius l) then 1 else 0)
    <= relu (1 - rho) ^ 2 <=
  Sum N (fun l => thickness l * if Rle_dec rho (slice_radius (S l)) then 1
    else 0).
Proof.
  intros positive.
  pose (u l := - relu (1 - Rmax rho (slice_radius l)) ^ 2).
  replace (relu (1 - rho) ^ 2) with (u N - u O).
  2: { unfold u.
       destruct slice_ends as [-> ->].
       rewrite (Rmax_left rho 0) by lra.
       rewrite (relu_off (1 - Rmax _ _)); [ring|].
       pose proof (Rmax_r rho 1).
       lra. }
  rewrite <- Sum_telescopes.
  split; apply Sum_le; intros l (inner & outer & _)%slice_range;
    unfold u, thickness, Rmax; clear u;
    destruct (Rle_dec rho (slice_radius l)), (Rle_dec rho (slice_radius (S l)));
    rewrite ?relu_on by lra; nra.
Qed.

(** The integral of 2 (1 − t) t^D from 0 to ρ. *)
Let area (t : R) := 2 / (INR D + 1) * t ^ S D - 2 / (INR D + 2) * t ^ S (S D).

(** By the mean value theorem, the area over a slice is its thickness times t^D,
    for some t between its radii. *)
Lemma slice_area l : (l < N)%nat ->
  thickness l * slice_radius l ^ D <= area (slice_radius (S l)) -
    area (slice_radius l)
  <= thickness l * slice_radius (S l) ^ D.
Proof.
  intros (inner & outer & _)%slice_range.
  unfold thickness.
  set (a := slice_radius l) in *.
  set (b := slice_radius (S l)) in *.
  assert (mean_value : forall c, exists t, a < t < b /\
    area b - area a - ((1 - a) ^ 2 - (1 - b) ^ 2) * c = 2 * (1 - t) * (b - a)
      * (t ^ D - c)).
  { intros c.
    pose proof (pos_INR D).
    destruct (MVT_cor2 (fun t => area t + c * (t ^ 2 - 2 * t ^ 1))
      (fun t => 2 * (1 - t) * (t ^ D - c)) a b) as (t & slope & Ht);
        [lra| |exists t; lra].
    intros t _.
    replace (2 * (1 - t) * (t ^ D - c)) with
      (2 / (INR D + 1) * (INR (S D) * t ^ D) - 2 / (INR D + 2)
        * (INR (S (S D)) * t ^ S D)
       + c * (INR 2 * t ^ 1 - 2 * (INR 1 * t ^ 0))) by (rewrite !S_INR; cbn;
           field; lra).
    pose proof (fun k n =>
      derivable_pt_lim_scal _ k t _ (derivable_pt_lim_pow t n)) as monomial.
    exact (derivable_pt_lim_plus _ _ _ _ _
      (derivable_pt_lim_minus _ _ _ _ _ (monomial _ (S D))
        (monomial _ (S (S D))))
      (derivable_pt_lim_scal _ c _ _ (derivable_pt_lim_minus _ _ _ _ _
         (derivable_pt_lim_pow t 2) (monomial 2 1%nat)))). }
  split.
  - destruct (mean_value (a ^ D)) as (t & Ht & equal).
    pose proof (pow_incr a t D).
    assert (0 <= 2 * (1 - t) * (b - a) * (t ^ D - a ^ D))
      by (repeat apply Rmult_le_pos; lra).
    lra.
  - destruct (mean_value (b ^ D)) as (t & Ht & equal).
    pose proof (pow_incr t b D).
    assert (0 <= 2 * (1 - t) * (b - a) * (b ^ D - t ^ D))
      by (repeat apply Rmult_le_pos; lra).
    lra.
Qed.

(** Both piles of slices hold the book's integral, to within 2/N. *)
Lemma slices_hold :
  pyramid_mean D - 2 / INR N <= Sum N (fun l =>
    thickness l * slice_radius l ^ D) /\
  Sum N (fun l => thickness l * slice_radius (S l) ^ D) <=
    pyramid_mean D + 2 / INR N.
Proof.
  destruct slice_ends as [zero one].
  pose proof (pos_INR D).
  assert (whole : pyramid_mean D = Sum N (fun l =>
    area (slice_radius (S l)) - area (slice_radius l))).
  { rewrite (Sum_telescopes N (fun l => area (slice_radius l))), zero, one.
    unfold area, pyramid_mean.
    rewrite !pow1.
    cbn [pow].
    field.
    lra. }
  set (inner := Sum N (fun l => thickness l * slice_radius l ^ D)).
  set (outer := Sum N (fun l => thickness l * slice_radius (S l) ^ D)).
  assert (inner <= pyramid_mean D <= outer) by (rewrite whole; split;
    apply Sum_le, slice_area).
  assert (close :
    outer <= inner + 2 / INR N * (slice_radius N ^ D - slice_radius 0 ^ D)).
  { rewrite <- (Sum_telescopes N (fun l => slice_radius l ^ D)).
    unfold inner, Sum.
    rewrite <- sum_scal, <- sum_plus.
    apply Sum_le.
    intros l (radii & _ & thin)%slice_range.
    assert (grows : slice_radius l ^ D <= slice_radius (S l) ^ D)
      by (apply pow_incr; lra).
    clear - thin grows.
    nra. }
  rewrite zero, one, pow1 in close.
  destruct (slice_range O HN) as (_ & _ & thin).
  assert (0 <= 2 / INR N * 0 ^ D) by (apply Rmult_le_pos; [|apply pow_le]; lra).
  lra.
Qed.
End Slices.

Lemma enough_slices c gap : 0 < gap -> exists N, (1 <= N)%nat /\
  c * (2 / INR N) < gap.
Proof.
  intros positive.
  set (x := 2 * Rabs c / gap).
  pose (N := Z.to_nat (up x)).
  assert (large : x < INR N).
  { apply (Rlt_le_trans _ _ _ (proj1 (archimed x))).
    rewrite INR_IZR_INZ.
    apply IZR_le.
    lia. }
  apply (Rmult_lt_compat_r gap _ _ positive) in large.
  replace (x * gap) with (2 * Rabs c) in large by (unfold x; field; lra).
  exists (S N).
  split; [lia|].
  rewrite S_INR.
  pose proof (pos_INR N).
  apply (Rmult_lt_reg_r (INR N + 1)); [lra|].
  replace (c * _ * _) with (2 * c) by (field; lra).
  abs.
Qed.

(** The pyramid of height 1 on the whole cube. *)
Definition unit_pyramid (d L : nat) (V : sequence) : R :=
  relu (1 - 2 * largest_entry d L (fun j i => V j i - 1 / 2)).

Lemma pyramid_integral_from_below d L c b : 0 <= c ->
  integral_below d L (fun V => c * unit_pyramid d L V ^ 2) b ->
  c * pyramid_mean (d * L) < b.
Proof.
  intros Hc (boxes & proper & above & total).
  (* The pile holds t < b. Take so many slices that they lose less than half of
     the difference. *)
  set (t := sum _ boxes) in total.
  destruct (enough_slices c ((b - t) / 2)) as (N & HN & small); [lra|].
  enough (c * Sum N (fun l => thickness N l * slice_radius N l ^ (d * L)) <
    (t + b) / 2).
  { destruct (slices_hold (d * L) N HN) as [hold%(Rmult_le_compat_l c) _]; lra.
    }
  eapply Rle_lt_trans;
    [|apply (pile_under d L (fun V => c * unit_pyramid d L V ^ 2) _
    (map (fun l => box_around (fun _ _ => 1 / 2) (slice_radius N l)
      (c * thickness N l)) (seq 0 N)))].
  - unfold Sum.
    rewrite sum_map, <- sum_scal.
    apply sum_le.
    intros l _.
    rewrite volume_around.
    cbn [box_around height].
    lra.
  - intros ? (l & <- & range%in_range%(slice_range N HN))%in_map_iff.
    cbn [box_around height low high].
    split; [apply Rmult_le_pos|intros _ _]; lra.
  - intros V _.
    pose proof (largest_entry_nonneg d L (fun j i => V j i - 1 / 2)).
    eapply Rle_trans; [|apply Rmult_le_compat_l, (slices_enclose N HN); lra].
    unfold Sum.
    rewrite sum_map, <- sum_scal.
    apply sum_le.
    intros l range%in_range%(slice_range N HN).
    rewrite indicator_around by lra.
    cbn [box_around height].
    lra.
  - exists boxes.
    split; [exact proper|].
    split; [exact above|fold t; lra].
Qed.
